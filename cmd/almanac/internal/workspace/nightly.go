package workspace

import (
	"path/filepath"
	"regexp"

	"almanac/internal/clean"
)

// NightlyFile is the nightly workflow that `init` writes, by its path from the top of the checkout.
const NightlyFile = ".github/workflows/almanac.yml"

// nightlyRemote matches the two kinds of remote that `init` writes into the nightly's command.
var nightlyRemote = regexp.MustCompile(`(?m)^[^#\n]*almanac run .*--remote[ =](origin|s3://\S+)(?:\s|$)`)

// WithNightlysRemote returns a workspace whose remote, unless one is given, is where the checkout's nightly keeps the
// store. The nightly says that in a flag, and not in the configuration, so that `run` on a laptop pushes nothing.
func (ws *Workspace) WithNightlysRemote() *Workspace {
	if ws.HasRemote() {
		return ws
	}
	workflow, _ := clean.ReadFile(filepath.Join(Checkout(), NightlyFile)) // there may be no nightly
	match := nightlyRemote.FindSubmatch(workflow)
	if match == nil {
		return ws
	}
	withRemote := *ws
	withRemote.Flags.Remote = string(match[1])
	return &withRemote
}
