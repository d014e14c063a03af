package privacy

import (
	"context"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
)

// Veil keeps the names of an organisation's repositories out of a workflow's log, until each is known to be fit for it.
// It catches those in the messages of git and of the store, which know nothing of privacy.
type Veil struct {
	ws *workspace.Workspace
	// names has one group, which is a repository's name without its owner.
	names *regexp.Regexp
	// lifted holds the names that may be printed, in lower case.
	lifted sync.Map
}

// NewVeil puts a veil over all that the workspace prints from now on, if it is about an organisation and runs in
// a workflow.
func NewVeil(ws *workspace.Workspace) *Veil {
	v := &Veil{ws: ws, names: regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(ws.Org()) + `(?:/|%2F)([\w.-]*[\w-])`)}
	host := os.Getenv("GITHUB_REPOSITORY")
	if host == "" || ws.Org() == "" {
		return v
	}
	v.lift(host)
	ws.Stdout = veiled{out: unveiled(ws.Stdout), veil: v}
	ws.Stderr = veiled{out: unveiled(ws.Stderr), veil: v}
	return v
}

// Lift lets the log name those of some repositories that it may.
func (v *Veil) Lift(ctx context.Context, store *data.Store, repos ...string) {
	if v.ws.Org() == "" {
		return
	}
	for _, repo := range repos {
		if !Discreet(ctx, v.ws, store, repo) {
			v.lift(repo)
		}
	}
}

func (v *Veil) lift(repo string) {
	if match := v.names.FindStringSubmatch(repo); match != nil {
		v.lifted.Store(strings.ToLower(match[1]), true)
	}
}

// cover takes text that matches v.names. The name may be part of the name of a file.
func (v *Veil) cover(text string) string {
	name := v.names.FindStringSubmatch(text)[1]
	if name == "NAME" { // as in advice to give --repo
		return text
	}
	name = strings.ToLower(name)
	for _, extension := range []string{"", ".git", ".json", ".json.copy"} {
		if _, isLifted := v.lifted.Load(strings.TrimSuffix(name, extension)); isLifted {
			return text
		}
	}
	return v.ws.Org() + "/***"
}

// veiled is written a whole message at a time, so no name is split between two writes.
type veiled struct {
	out  io.Writer
	veil *Veil
}

func (w veiled) Write(message []byte) (int, error) {
	_, err := io.WriteString(w.out, w.veil.names.ReplaceAllStringFunc(string(message), w.veil.cover))
	return len(message), err
}

// unveiled takes off the veil of an earlier night.
func unveiled(out io.Writer) io.Writer {
	if covered, isVeiled := out.(veiled); isVeiled {
		return covered.out
	}
	return out
}
