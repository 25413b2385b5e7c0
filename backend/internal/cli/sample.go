package cli

import (
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/daemon/sample"
)

func sampleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "sample",
		Short: "control.sample",
		Long:  "control.sample-long",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd.Context(), a, api.Sample, api.None{}, a.printTour)
		},
	}
}

func sampleServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sample.Command,
		Short:  "control.sample-server",
		Hidden: true,
		Args:   takes(),
		RunE:   func(cmd *cobra.Command, _ []string) error { return untilInterrupted(sample.Serve(cmd.Context())) },
	}
}

func (a *app) printTour(project api.Project) {
	a.out.printf("%s\n\n", tr("control.sample-ready"))
	step := func(command, why string) []styled { return []styled{cyan(command), dim("# " + tr(why))} }
	a.out.printf("  %s\n", cyan("cd "+a.short(project.Project)))
	var steps [][]styled
	if !project.Trusted {
		steps = append(steps, step("mcpool trust", "control.tour-trust"))
	}
	a.out.table("  ", append(steps,
		step(`mcpool call notes add_note '{"text":"hi"}'`, "control.tour-write"),
		step("mcpool call notes list_notes", "control.tour-read"),
		step("mcpool status", "control.tour-status"),
		step("mcpool", "control.tour-window"),
	))
}
