package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

// serverAction is a command that changes one server's state.
type serverAction struct {
	verb, doing string
	short, long string
	route       api.Call[api.ServerRef, api.Server]
}

func serverCommands(a *app) []*cobra.Command {
	commands := []*cobra.Command{toolsCommand(a), callCommand(a), logsCommand(a)}
	for _, action := range []serverAction{
		{"start", "control.doing-start", "control.start", "control.start-long", api.Start},
		{"stop", "control.doing-stop", "control.stop", "control.stop-long", api.Stop},
		{"restart", "control.doing-restart", "control.restart", "control.restart-long", api.Restart},
	} {
		commands = append(commands, withSessionFlag(a, action.command(a)))
	}
	return append(commands,
		serverAction{"enable", "control.doing-enable", "control.enable", "control.enable-long", api.Enable}.command(a),
		serverAction{"disable", "control.doing-disable", "control.disable", "control.disable-long", api.Disable}.command(a),
	)
}

func (action serverAction) command(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               action.verb + " NAME",
		Short:             action.short,
		Long:              action.long,
		Example:           "  mcpool " + action.verb + " playwright",
		Args:              takes("NAME"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, ref api.ServerRef, _ []string) error {
			server, err := await(ctx, a, tr(action.doing, "name", ref.Name), action.route, ref)
			if err != nil {
				return err
			}
			starts := action.route == api.Start || action.route == api.Restart
			return failIf(starts && server.State != api.StateConnected, a.report(server, func() { a.printServer(server) }))
		}),
	}
}

func (a *app) printServer(server api.Server) {
	mark, paint := look(server.State)
	a.out.printf("%s %s  %s\n", paint(mark), bold(server.Name), paint(summary(server)))
	if server.Action != nil && server.State != api.StateDisabled {
		a.printNeed(server.Reason.String(), server.Action.Fix.String())
	}
}

// onServer is the body of a command whose first argument names a server. run gets the arguments after it.
func (a *app) onServer(run func(context.Context, api.ServerRef, []string) error) func(*cobra.Command, []string) error {
	return a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
		return run(ctx, api.ServerRef{Origin: origin, Name: args[0], Session: a.session}, args[1:])
	})
}

func withSessionFlag(a *app, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.session, "session", "", "control.flag-session")
	_ = cmd.RegisterFlagCompletionFunc("session", func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.completeSessions(cmd, nil, typed)
	})
	return cmd
}

func logsCommand(a *app) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:               "logs NAME",
		Short:             "control.logs",
		Long:              "control.logs-long",
		Example:           "  mcpool logs playwright\n  mcpool logs playwright -f --session review",
		Args:              takes("NAME"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, ref api.ServerRef, _ []string) error {
			printed := 0
			err := stream(ctx, a, api.Logs, api.LogsRequest{ServerRef: ref, Follow: follow}, func(lines []api.LogLine) error {
				printed += len(lines)
				return a.printLog(lines)
			})
			if err == nil && printed == 0 && !a.json {
				a.err.say("control.no-log", "name", ref.Name)
			}
			return untilInterrupted(err)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "control.flag-follow")
	return withSessionFlag(a, cmd)
}

func (a *app) printLog(lines []api.LogLine) error {
	for _, line := range lines {
		if a.json {
			if err := a.out.jsonLine(line); err != nil {
				return err
			}
			continue
		}
		label := time.UnixMilli(line.At).Format(time.TimeOnly) + " "
		if line.Session != "" {
			label += line.Session + " "
		}
		if line.Stream == "pool" {
			words := message.New("history.stored", "en", line.Text, "zh", line.Chinese)
			a.out.labelled(cyan(label+tr("control.label-pool")), words.In(language))
		} else {
			a.out.printf("%s%s\n", dim(label), line.Text)
		}
	}
	return a.out.failure()
}
