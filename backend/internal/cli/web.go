package cli

import (
	"context"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/cli/web"
	"mcpool/frontend"
)

func webCommand(a *app) *cobra.Command {
	var port int
	cmd := &cobra.Command{
		Use:   "web",
		Short: "control.web",
		Long:  "control.web-long",
		Example: `  mcpool web
  ssh -L 7400:127.0.0.1:7400 devbox mcpool web --port 7400`,
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveWeb(cmd.Context(), port) },
	}
	cmd.Flags().Var(portNumber(&port), "port", "control.flag-port")
	return cmd
}

func (a *app) serveWeb(ctx context.Context, port int) error {
	assets, err := frontend.Assets()
	if err != nil {
		return err
	}
	origin, err := a.origin()
	if err != nil {
		return err
	}
	if err := a.start(ctx); err != nil {
		return err
	}
	server, err := web.Listen(ctx, web.Options{Dirs: a.dirs, Assets: assets, Dir: origin.Dir, Port: port})
	if err != nil {
		return err
	}
	if err := a.report(api.URL{URL: server.URL()}, func() {
		a.out.printf("%s\n", server.URL())
		a.err.say("control.web-open")
	}); err != nil {
		return err
	}
	return server.Serve(ctx)
}
