package main

import (
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/collect"
	"almanac/internal/config"
)

func versionCommand(ws *workspace.Workspace) *cobra.Command {
	c := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  almanac version",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			type build struct {
				Version       string `json:"version"`
				Go            string `json:"go"`
				RecordVersion int    `json:"record_version"`
			}
			own := build{Version: version, Go: runtime.Version(), RecordVersion: analyze.RecordVersion}
			return ws.Result(own, "almanac version "+version)
		},
	}
	addJSONFlag(c, ws)
	return c
}

// addJSONFlag lets a command print its result as JSON.
func addJSONFlag(c *cobra.Command, ws *workspace.Workspace) {
	c.Flags().BoolVar(&ws.JSON, "json", false, "print the result as one JSON object")
}

// completions has, by a flag's name, the values that a shell may offer for it.
var completions = map[string]func() []string{
	"event": func() []string { return []string{"pull_request", "push", "merge_group", "schedule"} },
	"pages": func() []string { return []string{"deploy", "branch", "none"} },
	"since": func() []string { return []string{"36h", "7d", "30d", "90d"} },
	"set": func() []string {
		return collect.Map(config.Default().List(), func(c config.Constant) string { return c.Key + "=" })
	},
	"granularity": func() []string { return []string{"file", "test"} },
	"workflow": func() []string {
		triggers, _ := workflows.Triggers(workspace.Checkout(), "push") // with a broken file there is no help to give
		return collect.SortedKeys(triggers)
	},
}

// polishFlags gives the flags of a command, and of those under it, their completions and a tidy help.
func polishFlags(c *cobra.Command) {
	c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		// For this type of list alone, pflag would print "(default [])".
		if flag.Value.Type() == "int64Slice" && flag.DefValue == "[]" {
			flag.DefValue = ""
		}
		values := completions[flag.Name]
		if values == nil {
			return
		}
		directive := cobra.ShellCompDirectiveNoFileComp
		if flag.Name == "set" {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return values(), directive
		}
		_ = c.RegisterFlagCompletionFunc(flag.Name, complete) // it fails only if the flag has one already
	})
	for _, child := range c.Commands() {
		polishFlags(child)
	}
}
