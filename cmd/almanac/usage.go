package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/collect"
	"almanac/internal/suggest"
)

// group makes parent a command that only holds others.
func group(parent *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	parent.Args = cobra.ArbitraryArgs
	parent.DisableFlagsInUseLine = true
	parent.RunE = func(c *cobra.Command, args []string) error {
		if len(args) == 0 {
			return c.Help()
		}
		return unknownCommand(c, args[0])
	}
	parent.AddCommand(commands...)
	return parent
}

func unknownCommand(parent *cobra.Command, typed string) error {
	names := collect.Map(parent.Commands(), (*cobra.Command).Name)
	hint := cmp.Or(suggest.Hint(typed, names), seeHelp(parent))
	return fault.Usagef("%s has no command %q%s", parent.CommandPath(), typed, hint)
}

func seeHelp(c *cobra.Command) string { return "; see `" + c.CommandPath() + " --help`" }

// explainFlag adds the likely fix to an error in the flags.
func explainFlag(c *cobra.Command, err error) error {
	if c.HasSubCommands() && c.Flags().NArg() > 0 { // the flag may well be right for the command that was meant
		return unknownCommand(c, c.Flags().Arg(0))
	}
	hint := ""
	if typed, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: "); isUnknown {
		hint = suggest.Hint(typed, flagNames(c))
	}
	return fault.Usagef("%w%s", err, cmp.Or(hint, seeHelp(c)))
}

func flagNames(c *cobra.Command) []string {
	var names []string
	c.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return names
}

// How many arguments a command takes.
var (
	noArguments   = showingForm(cobra.ExactArgs(0))
	oneArgument   = showingForm(cobra.ExactArgs(1))
	someArguments = showingForm(cobra.MinimumNArgs(1))
)

// showingForm replaces cobra's message about the number of arguments with one that shows the command's form.
func showingForm(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if err := check(c, args); err != nil {
			return fault.Usagef("wrong arguments %q; the form is `%s`", args, c.UseLine())
		}
		return nil
	}
}
