package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/client"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// app is what all commands share. dirs and client are set by the time a command runs.
type app struct {
	dirs   state.Dirs
	client *client.Client
	// out takes what was asked for; err takes questions, progress and failures.
	out, err *printer

	dir     string // -C, as typed
	session string // --session, where a command about one server takes it
	json    bool
	version bool
	// parsed says that the command line was accepted, so that a later error is no longer wrong usage.
	parsed bool
	// started says that this run has made sure of the daemon.
	started bool
}

func (a *app) prepare(cmd *cobra.Command, _ []string) (err error) {
	if a.json {
		language = message.English
	}
	if err := checkFlags(cmd.Flags()); err != nil {
		return err
	}
	a.parsed = true
	if _, alone := cmd.Annotations[needsNoHome]; alone || a.version {
		return nil
	}
	if a.dirs, err = state.FindDirs(); err != nil {
		return err
	}
	a.client, err = client.New()
	a.client = a.client.In(language)
	return err
}

// origin is the folder that -C names, else the working directory, with this process's environment.
func (a *app) origin() (api.Origin, error) {
	dir := a.dir
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") { // no shell has expanded it in an agent's config
		dir = filepath.Join(a.dirs.User, dir[1:])
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return api.Origin{}, message.Error("cli.no-working-directory", "cause", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return api.Origin{}, api.Fail(api.CodeInvalid, "cli.not-a-folder", "dir", dir)
	}
	return api.Origin{Dir: dir, Env: os.Environ()}, nil
}

// inProject is the body of a command that concerns the project.
func (a *app) inProject(run func(context.Context, api.Origin, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		origin, err := a.origin()
		if err != nil {
			return err
		}
		return run(cmd.Context(), origin, args)
	}
}

// report prints value as JSON under --json, and else calls text.
func (a *app) report(value any, text func()) error {
	if a.json {
		return a.out.json(value)
	}
	text()
	return a.out.failure()
}

// short abbreviates the home folder in a path, or in the paths of a sentence.
func (a *app) short(text string) string {
	const separator = string(filepath.Separator)
	return strings.ReplaceAll(" "+text, " "+a.dirs.User+separator, " ~"+separator)[1:]
}

// start makes sure that the daemon is running, and is not older than this program.
func (a *app) start(ctx context.Context) error {
	if a.started {
		return nil
	}
	defer a.spin("cli.starting")()
	err := a.client.Start(ctx)
	a.started = err == nil
	return err
}

// call makes one request, starting the daemon if need be.
func call[In, Out any](ctx context.Context, a *app, route api.Call[In, Out], in In) (Out, error) {
	return await(ctx, a, "cli.waiting", route, in)
}

// show makes one request and reports its answer.
func show[In, Out any](ctx context.Context, a *app, route api.Call[In, Out], in In, text func(Out)) error {
	out, err := call(ctx, a, route, in)
	if err != nil {
		return err
	}
	return a.report(out, func() { text(out) })
}

// await is call for a request that may take long: a spinner says what is being waited for, as for spin.
func await[In, Out any](ctx context.Context, a *app, doing string, route api.Call[In, Out], in In) (out Out, err error) {
	if err := a.start(ctx); err != nil {
		return out, err
	}
	defer a.spin(doing)()
	return client.Call(ctx, a.client, route, in)
}

// stream passes each value of a route to receive, starting the daemon if need be.
func stream[In, Out any](ctx context.Context, a *app, route api.Stream[In, Out], in In, receive func(Out) error) error {
	if err := a.start(ctx); err != nil {
		return err
	}
	return client.Stream(ctx, a.client, route, in, receive)
}
