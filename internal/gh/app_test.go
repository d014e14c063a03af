package gh_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"almanac/internal/gh"
)

// nameApp puts an app with the id 42 in the environment, and returns its key.
func nameApp(t *testing.T) *rsa.PrivateKey {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	t.Setenv(gh.AppIDVariable, "42")
	t.Setenv(gh.AppKeyVariable, strings.ReplaceAll(string(text), "\n", `\n`))
	return key
}

func appClient(t *testing.T, apiURL, repo string) *gh.Client {
	t.Helper()
	app, err := gh.AppFromEnv(apiURL, repo)
	if err != nil {
		t.Fatal(err)
	}
	client, err := app.Client(gh.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAnAppActsForItsInstallationOnAnOwner(t *testing.T) {
	nameApp(t)
	token := fmt.Sprintf(`{"token":"a-token","expires_at":%q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	for _, installation := range []string{"/orgs/acme/installation", "/users/acme/installation"} {
		apiURL := serveCanned(t, map[string]canned{
			installation:                         {body: `{"id":7}`},
			"/app/installations/7/access_tokens": {body: token},
			"/repos/acme/api":                    {body: `{"id":1}`},
		})
		client, err := appClient(t, apiURL, "acme").For("acme/api", gh.Share{})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := client.Repository(t.Context()); err != nil {
			t.Errorf("with %s: %v", installation, err)
		}
	}
}

func TestAnAppThatIsNotInstalledDoesNotMakeARunSeemDeleted(t *testing.T) {
	nameApp(t)
	client := appClient(t, serveCanned(t, nil), "acme/widgets")
	_, err := client.Run(t.Context(), 1, 0)
	if !errors.Is(err, gh.ErrNoAppToken) || gh.IsGone(err) || client.Requests() != 1 {
		t.Errorf("got %v after %d tries, want no token after one", err, client.Requests())
	}
}

func TestAnAppsTokenIsRenewedBeforeItEnds(t *testing.T) {
	key := nameApp(t)
	lifetimes := []time.Duration{time.Minute, time.Hour}
	made := 0
	var used []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if r.URL.Path == "/repos/acme/widgets" {
			used = append(used, token)
			_, _ = fmt.Fprint(w, `{"full_name":"acme/widgets"}`)
			return
		}
		publicKey := func(*jwt.Token) (any, error) { return &key.PublicKey, nil }
		if _, err := jwt.Parse(token, publicKey, jwt.WithIssuer("42")); err != nil {
			t.Errorf("%s came with a bad proof: %v", r.URL.Path, err)
		}
		if r.URL.Path != "/app/installations/7/access_tokens" {
			_, _ = fmt.Fprint(w, `{"id":7}`)
			return
		}
		expires := time.Now().Add(lifetimes[made]).Format(time.RFC3339)
		made++
		_, _ = fmt.Fprintf(w, `{"token":"token-%d","expires_at":%q}`, made, expires)
	}))
	defer server.Close()

	client := appClient(t, server.URL, "acme/widgets")
	for range 3 {
		if _, err := client.Repository(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"token-1", "token-2", "token-2"}; !slices.Equal(used, want) {
		t.Errorf("got the tokens %q, want %q", used, want)
	}
}

func TestAnAppNeedsItsIDAndItsKey(t *testing.T) {
	for key, want := range map[string]string{"": "set both", "/etc/app.pem": "must hold the text"} {
		t.Setenv(gh.AppIDVariable, "42")
		t.Setenv(gh.AppKeyVariable, key)
		if _, err := gh.AppFromEnv("", "acme/widgets"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with the key %q: got %v, want %q", key, err, want)
		}
	}
}
