package git

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Remote is where to fetch from and push to.
type Remote struct {
	FetchURL string
	PushURL  string
	// Token is sent to https://TokenHost, and nowhere else. It may be empty.
	Token     string
	TokenHost string
}

// FindRemote takes the name of one of the checkout's remotes, an address or a path.
func FindRemote(ctx context.Context, nameOrURL string) (Remote, error) {
	if strings.HasPrefix(nameOrURL, "-") {
		return Remote{}, fmt.Errorf("%q is not a git remote", nameOrURL)
	}
	fetchURL, err := Here(ctx, "remote", "get-url", nameOrURL)
	if err != nil {
		// The checkout has no remote of that name, or there is no checkout.
		address := absolute(nameOrURL, ".")
		return Remote{FetchURL: address, PushURL: address}, nil
	}
	pushURL, err := Here(ctx, "remote", "get-url", "--push", nameOrURL)
	if err != nil {
		return Remote{}, err
	}
	checkout, _ := Here(ctx, "rev-parse", "--show-toplevel") // a bare repository has none
	return Remote{FetchURL: absolute(fetchURL, checkout), PushURL: absolute(pushURL, checkout)}, nil
}

// absolute resolves an address that is a relative path against base. It leaves any other as it is.
func absolute(address, base string) string {
	if strings.Contains(address, ":") || filepath.IsAbs(address) {
		return address
	}
	resolved, _ := filepath.Abs(filepath.Join(base, address)) // with no current folder, git will say so
	return resolved
}

// String is the remote's address, without any credential in it.
func (r Remote) String() string {
	address, err := url.Parse(r.FetchURL)
	if err != nil || address.User == nil {
		return r.FetchURL
	}
	address.User = nil
	return address.String()
}

// checkoutVariables would point git back at the user's checkout. A git hook is started with them set.
var checkoutVariables = []string{"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

// environment is that of every command that works for this remote in the repository gitDir.
func (r Remote) environment(gitDir string, more ...setting) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(checkoutVariables, name)
	})
	env = append(env,
		"GIT_DIR="+gitDir,
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
		// A hosted runner has no identity, so commits carry almanac's.
		"GIT_AUTHOR_NAME=almanac",
		"GIT_AUTHOR_EMAIL=almanac@localhost",
		"GIT_COMMITTER_NAME=almanac",
		"GIT_COMMITTER_EMAIL=almanac@localhost",
	)
	return append(env, asVariables(append(r.settings(), more...))...)
}

// Here runs git in the current folder with the token, for a partial clone that has to fetch a file from this remote.
func (r Remote) Here(ctx context.Context, args ...string) (string, error) {
	env := append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	return run(ctx, append(env, asVariables(r.settings())...), "", args...)
}

// setting is one key of git's configuration.
type setting struct {
	key   string
	value string
}

func (r Remote) settings() []setting {
	settings := []setting{
		{key: "core.hooksPath", value: os.DevNull},
		{key: "core.looseCompression", value: "1"}, // a store's files are compressed already
		{key: "gc.autoDetach", value: "false"},     // no git may outlive almanac
	}
	if r.Token == "" || r.TokenHost == "" {
		return settings
	}
	credential := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + r.Token))
	return append(settings, setting{
		key:   "http.https://" + r.TokenHost + "/.extraHeader",
		value: "Authorization: Basic " + credential,
	})
}

// asVariables passes settings through the environment, which keeps the token out of arguments and files.
// They are numbered after any that the user passes in the same way.
func asVariables(settings []setting) []string {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // 0 if it is not set
	var variables []string
	for _, s := range settings {
		variables = append(variables,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value),
		)
		count++
	}
	return append(variables, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}
