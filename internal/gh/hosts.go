package gh

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// DefaultURL is github.com's API.
const DefaultURL = "https://api.github.com/"

// isRunByGitHub reports whether an API's host is GitHub's own, and not an Enterprise Server.
func isRunByGitHub(host string) bool {
	host = strings.ToLower(host)
	return host == "api.github.com" || strings.HasSuffix(host, ".ghe.com")
}

// WebHost is the host of the web pages and git repositories that go with an API address.
func WebHost(apiURL string) string {
	base, err := url.Parse(apiURL)
	if err != nil {
		return ""
	}
	if isRunByGitHub(base.Hostname()) {
		return strings.TrimPrefix(base.Host, "api.")
	}
	return base.Host
}

// Token finds the user's token for an API address: in the environment, or else in the login of the gh command.
func Token(ctx context.Context, apiURL string) (string, error) {
	if token := strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))); token != "" {
		return token, nil
	}
	// With no gh, or no login, there is no output.
	output, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", WebHost(apiURL)).Output()
	if token := strings.TrimSpace(string(output)); token != "" {
		return token, nil
	}
	return "", errors.New("there is no GitHub token; set GH_TOKEN, or log in with `gh auth login`")
}
