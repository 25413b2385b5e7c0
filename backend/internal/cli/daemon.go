package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"mcpool/app/tray"
	"mcpool/backend/client"
	"mcpool/backend/internal/daemon"
)

func daemonCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "daemon",
		Short: "connect.daemon",
		Long:  "connect.daemon-long",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			go tray.Launch()
			return daemon.Run(cmd.Context(), a.dirs)
		},
	}
}

func trayCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "tray",
		Short:  "connect.tray",
		Hidden: true,
		Args:   takes(),
		RunE:   func(cmd *cobra.Command, _ []string) error { return untilInterrupted(tray.Run(cmd.Context(), a.client)) },
	}
}

func quitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "quit",
		Short: "connect.quit",
		Long:  "connect.quit-long",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			stop := a.spin("connect.stopping")
			err := a.client.Quit(cmd.Context())
			stop()
			if err != nil && !errors.Is(err, client.ErrNotRunning) {
				return err
			}
			return a.report(map[string]bool{"wasRunning": err == nil}, func() {
				if err == nil {
					a.out.say("connect.ended")
				} else {
					a.out.say("connect.was-not-running")
				}
			})
		},
	}
}
