// Command almanac keeps a repository's GitHub Actions history, and publishes what it shows.
//
// This package holds the flags, the help and the exit codes. What each command does is in the packages under internal.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/collector"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/render/actions"
)

// The build sets these.
var (
	version = "dev"
	// source is almanac's own repository on GitHub, as OWNER/REPO@REF, or "".
	source = ""
)

const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitViolated = 3
	exitBudget   = 4
)

func main() {
	ballast := collector.Tune()
	ctx, stopCatching := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stopCatching) // so that a second signal ends the process at once
	code := execute(ctx, os.Args[1:], os.Stdin, console.Console{Stdout: os.Stdout, Stderr: os.Stderr})
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// execute runs a command line, and returns its exit code.
func execute(ctx context.Context, args []string, stdin io.Reader, out console.Console) int {
	ws := workspace.New(out, version)
	root := rootCommand(ws)
	root.SetIn(stdin)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	accepted := false
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		accepted = true
		return errors.Join(ws.Flags.CheckFolders(), ws.Flags.CheckOrg(), checkTakesOrg(c, ws))
	}

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if title := command.Annotations[warningTitle]; title != "" && !errors.Is(err, fault.ErrViolated) {
		out.Step().Annotate(actions.Warning, title, "%v", err)
		return exitDone
	}
	out.Stderr = ws.Stderr // which may hide the names of private repositories
	out.Logf("almanac: %s", fault.Describe(ctx, err))
	if !accepted { // cobra refused the flags or the arguments
		return exitUsage
	}
	return exitCode(err)
}

func exitCode(err error) int {
	switch {
	case errors.Is(err, fault.ErrUsage):
		return exitUsage
	case errors.Is(err, fault.ErrViolated):
		return exitViolated
	case errors.Is(err, fault.ErrResumable):
		return exitBudget
	default:
		return exitFailed
	}
}

// warningTitle is a key of a command's Annotations.
const warningTitle = "warning-title"

// onlyWarns marks a step that must never fail a job by a fault of its own. Every error of such a step,
// except a gate's refusal, becomes a warning with this title.
func onlyWarns(title string) map[string]string {
	return map[string]string{warningTitle: title}
}
