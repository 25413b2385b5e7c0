package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

func listCommand(a *app) *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "list.short",
		Long:    "list.long",
		Example: "  mcpool list\n  mcpool list --watch\n  mcpool list -C ~/code/api --json",
		Args:    takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			if watch {
				return a.watchList(ctx, origin)
			}
			return a.list(ctx, origin, nil)
		}),
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "list.flag-watch")
	return cmd
}

func (a *app) list(ctx context.Context, origin api.Origin, _ []string) error {
	return show(ctx, a, api.List, origin, a.printProject)
}

func (a *app) printProject(project api.Project) {
	a.printTitle(project)
	if len(project.Servers) == 0 && len(project.Problems) == 0 {
		a.printFirstSteps()
		return
	}
	rows := [][]styled{columns("list.columns")}
	for _, server := range project.Servers {
		mark, paint := look(server.State)
		rows = append(rows, []styled{
			paint(mark), bold(server.Name), plain(tr(sourceWords[server.Source])), plain(scopeWord(server)),
			count(server.Tools), paint(summary(server)), dim(server.Target),
		})
	}
	if len(rows) > 1 {
		a.out.printf("\n")
		a.out.table("", rows)
	}
	a.printNotes(project)
	a.printNeeds(project)
}

func (a *app) printTitle(project api.Project) {
	switch {
	case project.Project == "":
		a.out.printf("%s  %s\n", bold(tr("list.no-project")), dim(tr("list.global-only")))
	case project.Trusted:
		a.out.printf("%s  %s\n", bold(a.short(project.Project)), green(tr("list.trusted")))
	default:
		a.out.printf("%s  %s\n", bold(a.short(project.Project)), yellow(tr("list.not-trusted")))
	}
}

func (a *app) printFirstSteps() {
	a.out.printf("\n%s\n\n", tr("list.no-servers"))
	a.out.table("  ", [][]styled{
		{cyan("mcpool adopt"), plain(tr("list.try-adopt"))},
		{cyan("mcpool sample"), plain(tr("list.try-sample"))},
		{cyan("mcpool setup"), plain(tr("list.try-setup"))},
		{cyan("mcpool add NAME COMMAND"), plain(tr("list.try-add"))},
	})
}

// printNotes says what the table cannot: why each server is shared as it is, and which entries are hidden or held back.
func (a *app) printNotes(project api.Project) {
	var notes, reasons []string
	sharedFor := map[string][]string{}
	for _, server := range project.Servers {
		if reason := server.WhyText.String(); server.State != api.StateDisabled && server.State != api.StateBlocked {
			if sharedFor[reason] = append(sharedFor[reason], server.Name); len(sharedFor[reason]) == 1 {
				reasons = append(reasons, reason)
			}
		}
	}
	for _, reason := range reasons {
		notes = append(notes, tr("list.why", "names", sharedFor[reason], "reason", reason))
	}
	for _, server := range project.Servers {
		if len(server.SplitBy) > 0 {
			notes = append(notes, tr("list.split", "name", server.Name, "variables", server.SplitBy))
		}
		if server.State == api.StateDisabled && server.Action == nil {
			notes = append(notes, tr("common.about", "subject", server.Name, "cause", server.Reason))
		}
		for _, file := range server.Hides {
			notes = append(notes, tr("list.hides", "name", server.Name, "file", a.short(server.File), "hidden", a.short(file)))
		}
	}
	if slices.ContainsFunc(project.Servers, func(s api.Server) bool { return s.Displaced }) {
		notes = append(notes, tr("list.displaced"))
	}
	if len(notes) > 0 {
		a.out.printf("\n")
	}
	for _, note := range notes {
		a.out.printf("%s\n", dim(note))
	}
}

var sourceWords = map[string]string{
	config.SourceHost: "list.source-host", config.SourcePrivate: "list.source-private",
	config.SourceProject: "list.source-project", config.SourceGlobal: "list.source-global",
}

func scopeWord(server api.Server) string {
	switch {
	case server.AcrossProjects:
		return tr("list.scope-all")
	case server.Scope == config.ScopeSession:
		return tr("list.scope-session")
	}
	return tr("list.scope-project")
}

// look is a state's mark and colour.
func look(state api.State) (mark string, paint func(string) styled) {
	switch state {
	case api.StateConnected:
		return "●", green
	case api.StateConnecting:
		return "◐", cyan
	case api.StateBlocked, api.StateNeedsLogin:
		return "!", yellow
	case api.StateFailed:
		return "✗", red
	case api.StateDisabled:
		return "-", dim
	default:
		return "○", plain
	}
}

var stateWords = map[api.State]string{
	api.StateConnected: "list.running", api.StateConnecting: "list.connecting", api.StateCold: "list.cold", api.StateFailed: "list.failed",
	api.StateBlocked: "list.blocked", api.StateDisabled: "list.disabled", api.StateNeedsLogin: "list.needs-login",
}

func stateWord(state api.State) string { return tr(stateWords[state]) }

// briefReason is the longest reason that a table's cell takes. Longer ones are printed below it.
const briefReason = 28

// summary is a server's state and what matters most about it.
func summary(server api.Server) string {
	if server.State != api.StateConnected {
		if server.Reason.String() == "" || len(server.Reason.String()) > briefReason {
			return stateWord(server.State)
		}
		return stateWord(server.State) + ": " + server.Reason.String()
	}
	var total api.Instance
	for _, instance := range server.Instances {
		total.MemoryBytes += instance.MemoryBytes
		total.InFlight += instance.InFlight
		total.Queued += instance.Queued
	}
	parts := []string{stateWord(server.State)}
	if server.Scope == config.ScopeSession {
		parts = append(parts, tr("list.instances", "count", len(server.Instances)))
	} else if server.SharedBy > 1 {
		parts = append(parts, tr("list.shared-by", "count", server.SharedBy))
	}
	if total.MemoryBytes > 0 {
		parts = append(parts, humanize.Bytes(total.MemoryBytes))
	}
	if total.InFlight > 0 {
		parts = append(parts, tr("list.calls", "count", total.InFlight))
	}
	if total.Queued > 0 {
		parts = append(parts, tr("list.waiting", "count", total.Queued))
	}
	return strings.Join(parts, ", ")
}

// count shows a number that is unknown or does not apply where it is 0.
func count(n int) styled {
	if n == 0 {
		return dim("-")
	}
	return plain(strconv.Itoa(n))
}

// printNeeds lists the faults in a project's files, then each cause that holds servers up, once, with its fix.
func (a *app) printNeeds(project api.Project) {
	type cause struct{ reason, fix string }
	var causes []cause
	held := map[cause][]string{}
	for _, server := range project.Servers {
		if server.Action == nil || server.State == api.StateDisabled || hasProblem(project, server) {
			continue
		}
		c := cause{server.Reason.String(), server.Action.Fix.String()}
		if held[c] = append(held[c], server.Name); len(held[c]) == 1 {
			causes = append(causes, c)
		}
	}
	if len(causes)+len(project.Problems) > 0 {
		a.out.printf("\n")
	}
	a.printProblems(project.Problems)
	for _, c := range causes {
		a.printNeed(strings.Join(held[c], ", ")+": "+c.reason, c.fix)
	}
}

func hasProblem(project api.Project, server api.Server) bool {
	return slices.ContainsFunc(project.Problems, func(p api.Problem) bool {
		return !p.Warning && p.Server == server.Name && p.File == server.File
	})
}

func (a *app) printNeed(cause, fix string) {
	a.out.labelled(yellow("! "), cause)
	a.out.labelled(dim(strings.TrimPrefix(tr("cli.label-fix"), " ")), fix)
}

func (a *app) printProblems(problems []api.Problem) {
	for _, problem := range problems {
		label, place := red("✗ "), a.short(problem.File)
		if problem.Warning {
			label = yellow("! ")
		}
		if problem.Server != "" {
			place += ": " + problem.Server
		}
		a.out.labelled(label, place+": "+problem.Message.String())
	}
}
