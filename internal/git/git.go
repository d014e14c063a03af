// Package git runs the real git: to read the checkout, and to update one ref of a remote.
package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/clean"
)

func run(ctx context.Context, env []string, stdin []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stderr = env, bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("git %s: %w: %s", args[0], err, clean.Secrets(strings.Join(strings.Fields(stderr.String()), " ")))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Here runs git in the current folder, and returns its output.
func Here(ctx context.Context, args ...string) (string, error) { return run(ctx, nil, nil, args...) }

// Names splits the output of a command that was given -z.
func Names(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Remote is where to fetch from and push to.
type Remote struct {
	FetchURL, PushURL string
	// Token is sent to https://TokenHost, and nowhere else. It may be empty.
	Token, TokenHost string
}

// FindRemote takes a name of the checkout's, an address or a path.
func FindRemote(ctx context.Context, nameOrURL string) (Remote, error) {
	if strings.HasPrefix(nameOrURL, "-") {
		return Remote{}, fmt.Errorf("%q is not a git remote", nameOrURL)
	}
	r, base := Remote{FetchURL: nameOrURL, PushURL: nameOrURL}, "."
	if fetch, err := Here(ctx, "remote", "get-url", nameOrURL); err == nil {
		r.FetchURL = fetch
		if r.PushURL, err = Here(ctx, "remote", "get-url", "--push", nameOrURL); err != nil {
			return r, err
		}
		base, _ = Here(ctx, "rev-parse", "--show-toplevel") // a bare repository has none
	}
	for _, address := range []*string{&r.FetchURL, &r.PushURL} {
		if !strings.Contains(*address, ":") && !filepath.IsAbs(*address) {
			*address, _ = filepath.Abs(filepath.Join(base, *address))
		}
	}
	return r, nil
}

// String is the remote's address, without any credential in it.
func (r Remote) String() string {
	if u, err := url.Parse(r.FetchURL); err == nil && u.User != nil {
		u.User = nil
		return u.String()
	}
	return r.FetchURL
}

// environment keeps the token out of arguments and files. A hosted runner has no identity, so commits carry almanac's.
func (r Remote) environment(gitDir string) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}, name)
	})
	env = append(env, "GIT_DIR="+gitDir, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
		"GIT_AUTHOR_NAME=almanac", "GIT_AUTHOR_EMAIL=almanac@localhost", "GIT_COMMITTER_NAME=almanac", "GIT_COMMITTER_EMAIL=almanac@localhost")
	settings := [][2]string{{"core.hooksPath", os.DevNull}, {"core.looseCompression", "1"}, {"gc.autoDetach", "false"}}
	if r.Token != "" && r.TokenHost != "" {
		credential := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + r.Token))
		settings = append(settings, [2]string{"http.https://" + r.TokenHost + "/.extraHeader", "Authorization: Basic " + credential})
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is none
	for _, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}
