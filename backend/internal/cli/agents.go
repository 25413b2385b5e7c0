package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/message"
)

// completeAgents is a function, so that other commands do not pay for reading the table of agents.
func completeAgents(_ *cobra.Command, typed []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return slices.DeleteFunc(formats.IDs(), func(id string) bool { return slices.Contains(typed, id) }), cobra.ShellCompDirectiveNoFileComp
}

func grantCommand(a *app, route api.Call[api.GrantRequest, api.GridRow], cmd *cobra.Command) *cobra.Command {
	cmd.Args = takesAtLeast("SERVER", "AGENT")
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return a.completeServers(cmd, args, typed)
		}
		return completeAgents(cmd, args[1:], typed)
	}
	cmd.RunE = a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
		return show(ctx, a, route, api.GrantRequest{Origin: origin, Server: args[0], Agents: args[1:]}, a.printGrants)
	})
	return cmd
}

func (a *app) printGrants(row api.GridRow) {
	var granted []string
	for _, cell := range row.Cells {
		if cell.Granted {
			granted = append(granted, cell.Agent)
		}
	}
	switch {
	case row.All:
		a.out.say("adopt.granted-to-all", "mark", green("✓"), "name", row.Server)
	case granted == nil:
		a.out.say("adopt.granted-to-none", "mark", green("✓"), "name", row.Server)
	default:
		a.out.say("adopt.granted-to", "mark", green("✓"), "name", row.Server, "agents", granted)
	}
	for _, cell := range row.Cells {
		if cell.Granted && cell.Use == api.UseOff {
			a.out.say("adopt.off-in-agent", "mark", yellow("!"), "agent", cell.Agent)
		} else if !cell.Granted && cell.Use == api.UseOwn {
			a.out.say("adopt.own-in-agent", "mark", yellow("!"), "agent", cell.Agent)
		}
	}
}

func listAgentsCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "adopt.agents",
		Long:  "adopt.agents-long",
		Args:  takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			if a.json || all {
				return show(ctx, a, api.ListAgents, origin, func(list []api.Agent) { a.printAgents(api.Grid{Agents: list}) })
			}
			return show(ctx, a, api.GetGrid, origin, a.printAgents)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "adopt.flag-all-agents")
	return cmd
}

func (a *app) printAgents(grid api.Grid) {
	if len(grid.Agents) == 0 {
		a.out.say("adopt.no-agents")
		return
	}
	rows := [][]styled{header(tr("adopt.column-agent"), tr("adopt.column-state"), tr("adopt.column-pooled"), tr("adopt.column-own"),
		tr("adopt.column-connected"), tr("adopt.column-file"))}
	columns := []string{tr("adopt.column-server")}
	for _, agent := range grid.Agents {
		state, last := dim(tr("adopt.not-found")), dim("-")
		if agent.Wired {
			state = green(tr("adopt.is-wired"))
		} else if agent.Found {
			state = plain(tr("adopt.not-wired"))
		}
		if agent.LastConnected > 0 {
			last = plain(time.UnixMilli(agent.LastConnected).Format("2006-01-02 15:04"))
		}
		rows = append(rows, []styled{bold(agent.ID), state, count(len(agent.Pooled)), count(len(agent.Direct)), last, dim(a.short(agent.File))})
		columns = append(columns, agent.ID)
	}
	a.out.table("", rows)
	if len(grid.Rows) > 0 {
		a.out.printf("\n")
		a.out.table("", append([][]styled{header(columns...)}, gridRows(grid)...))
	}
	for _, agent := range grid.Agents {
		for _, finding := range agent.Findings {
			a.out.labelled(yellow("! "), message.WithFix(finding.Message, finding.Fix).In(language))
		}
	}
}

func gridRows(grid api.Grid) (rows [][]styled) {
	words := map[api.Use]styled{
		api.UsePooled: green(tr("adopt.use-pooled")), api.UseOwn: yellow(tr("adopt.use-own")), api.UseOff: dim(tr("adopt.use-off")), api.UseNone: dim("-"),
	}
	for _, server := range grid.Rows {
		row := []styled{bold(server.Server)}
		for _, cell := range server.Cells {
			row = append(row, words[cell.Use])
		}
		rows = append(rows, row)
	}
	return rows
}
