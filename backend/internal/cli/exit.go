package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

// exitStatus is an error that ends the program with that status, where all has been said already.
type exitStatus int

const (
	exitFailed      exitStatus = 1
	exitUsage       exitStatus = 2
	exitNotRunning  exitStatus = 3
	exitInterrupted exitStatus = 130
	exitClosedPipe  exitStatus = 141 // as a shell reports SIGPIPE
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// usageError is a fault in the command line that only the command itself can see.
type usageError struct{ error }

func (e usageError) Words() message.Message { return message.Of(e.error) }

// misuse returns the catalog's message id as a usageError.
func misuse(id string, args ...any) error { return usageError{message.Error(id, args...)} }

// failIf ends a command that has done what it could, and has said what it could not.
func failIf(failed bool, err error) error {
	if err == nil && failed {
		return exitFailed
	}
	return err
}

// finish reports how a command ended, and returns the exit status.
func (a *app) finish(cmd *cobra.Command, err error) int {
	if _, silent := errors.AsType[exitStatus](err); (err == nil || silent) && a.out.failure() != nil {
		err, a.parsed = a.out.failure(), true // also for --help, which skips prepare
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		return int(exitInterrupted)
	}
	if _, usage := errors.AsType[usageError](err); usage || !a.parsed {
		a.complain(err)
		if !cmd.HasSubCommands() {
			a.err.printf("%s%s\n", dim(tr("cli.label-usage")), cmd.UseLine())
		}
		a.err.printf("%s%s --help\n", dim(tr("cli.label-see")), cmd.CommandPath())
		return int(exitUsage)
	}
	a.complain(err)
	return int(exitFailed)
}

// complain prints an error's cause and, on a line of its own, its fix.
func (a *app) complain(err error) {
	cause, fix := causeAndFix(err)
	a.err.labelled(red("mcpool: "), cause)
	a.err.labelled(dim(tr("cli.label-fix")), fix)
}

func causeAndFix(err error) (cause, fix string) {
	if known, ok := errors.AsType[*api.Error](err); ok && known.Error() == err.Error() {
		return known.Message.In(language), known.Fix.In(language)
	}
	if worded, ok := err.(interface { // not errors.As: an inner error would lose the wrapper's words
		In(message.Language) string
		Fix() message.Message
	}); ok {
		return worded.In(language), worded.Fix().In(language)
	}
	return message.Of(err).In(language), ""
}

// takes accepts exactly the named arguments, and names the first that is missing. Those in brackets are optional.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0 && cmd.HasSubCommands():
			return unknownCommand(cmd, args[0])
		case len(args) > len(names):
			return message.Error("cli.unexpected-argument", "argument", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return message.Error("cli.missing-argument", "name", names[len(args)])
		}
		return nil
	}
}

// takesAtLeast is takes for a command that accepts any number of further arguments.
func takesAtLeast(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		return takes(names...)(cmd, args[:min(len(args), len(names))])
	}
}

// namesOrAll makes a command take at least one name, or --all in their place.
func namesOrAll(cmd *cobra.Command, name, usage string) (all *bool) {
	all = cmd.Flags().Bool("all", false, usage)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *all {
			return takes()(cmd, args)
		}
		return takesAtLeast(name)(cmd, args)
	}
	return all
}

func unknownCommand(parent *cobra.Command, typed string) error {
	parent.SuggestionsMinimumDistance = 2
	if similar := parent.SuggestionsFor(typed); len(similar) > 0 {
		return message.Error("cli.similar-command", "typed", typed, "similar", strings.Join(similar, tr("cli.or")))
	}
	return message.Error("cli.unknown-command", "typed", typed)
}
