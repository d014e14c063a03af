package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindRemote(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	checkout, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(checkout)
	for _, command := range []string{
		"init --quiet",
		"remote add origin https://git.example/a.git",
		"remote set-url --push origin git@git.example:a.git",
		"remote add backup backup.git",
	} {
		if _, err := Here(t.Context(), strings.Fields(command)...); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir("sub", 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(checkout, "sub"))

	both := func(address string) Remote { return Remote{FetchURL: address, PushURL: address} }
	for given, want := range map[string]Remote{
		"origin":                    {FetchURL: "https://git.example/a.git", PushURL: "git@git.example:a.git"},
		"backup":                    both(filepath.Join(checkout, "backup.git")),
		"other.git":                 both(filepath.Join(checkout, "sub", "other.git")),
		"https://git.example/b.git": both("https://git.example/b.git"),
	} {
		if got, err := FindRemote(t.Context(), given); err != nil || got != want {
			t.Errorf("%s: got %#v and the error %v, want %#v", given, got, err, want)
		}
	}
	if _, err := FindRemote(t.Context(), "--mirror"); err == nil {
		t.Error("a flag was taken for a remote")
	}
}

func TestARemoteIsPrintedWithoutItsCredential(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:secret@git.example/a.git": "https://git.example/a.git",
		"git@git.example:a.git":                 "git@git.example:a.git",
	} {
		if got := (Remote{FetchURL: address}).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// git is asked only which header it would send. Nothing is sent.
func TestTheTokenIsForItsHostAlone(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	env := Remote{Token: "secret", TokenHost: "git.example"}.environment(t.TempDir())
	for address, want := range map[string]string{
		"https://git.example/a.git":   "Authorization: Basic eC1hY2Nlc3MtdG9rZW46c2VjcmV0",
		"http://git.example/a.git":    "",
		"https://other.example/a.git": "",
	} {
		got, _ := run(t.Context(), env, "", "config", "--get-urlmatch", "http.extraHeader", address) // fails if none
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestTheUsersSettingsStayButNotTheirCheckout(t *testing.T) {
	t.Setenv("GIT_INDEX_FILE", "their-index")
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "their.key")
	t.Setenv("GIT_CONFIG_VALUE_0", "their value")
	env := Remote{}.environment(t.TempDir())
	if slices.Contains(env, "GIT_INDEX_FILE=their-index") {
		t.Error("git would write to the checkout's index")
	}
	if got, err := run(t.Context(), env, "", "config", "their.key"); err != nil || got != "their value" {
		t.Errorf("got %q and the error %v, want their value", got, err)
	}
}
