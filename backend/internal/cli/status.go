package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/client"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "list.status",
		Long:    "list.status-long",
		Example: "  mcpool status\n  mcpool status --json",
		Args:    takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			stop := a.spin("cli.waiting")
			status, err := client.Call(cmd.Context(), a.client, api.GetStatus, api.None{})
			stop()
			if errors.Is(err, client.ErrNotRunning) || api.HasCode(err, api.CodeStopping) {
				a.err.say("list.not-running")
				return exitNotRunning
			}
			if err != nil {
				return err
			}
			return a.report(status, func() {
				waiting, _ := client.Call(cmd.Context(), a.client, api.ListApprovals, api.None{}) // the rest is worth showing without them
				a.printStatus(status, waiting, time.Now())
			})
		},
	}
}

func (a *app) printStatus(status api.Status, waiting []api.WaitingCall, now time.Time) {
	totals := status.Totals
	a.out.printf("%s %s, pid %d\n%s, %s, %s", bold("mcpool"), status.Version, status.PID,
		tr("list.agents", "count", totals.Agents), tr("list.processes", "count", totals.Processes), humanize.Bytes(totals.MemoryBytes))
	if totals.SavedBytes > 0 {
		a.out.printf("%s", tr("list.saves", "memory", humanize.Bytes(totals.SavedBytes)))
	}
	a.out.printf("\n")

	for _, project := range status.Projects {
		a.out.printf("\n")
		a.printTitle(project)
		a.printInstances(project.Servers, now)
	}
	if len(status.Projects) == 0 {
		a.out.printf("\n%s\n", tr("list.none-open"))
	}
	if len(status.Sessions) > 0 {
		a.out.printf("\n%s\n", bold(tr("list.sessions")))
		a.printSessions("  ", status.Sessions)
	}
	if len(waiting)+len(status.Needs) > 0 {
		a.out.printf("\n%s\n", bold(tr("list.needs-you")))
	}
	for _, w := range waiting {
		need := message.New("list.call-waits", "id", w.ID, "agent", cmp.Or(w.Agent, w.Session), "tool", w.Tool, "server", w.Server,
			"project", cmp.Or(a.short(w.Project), "~")).Map(oneLine)
		a.printNeed(need.In(language), need.Fix().In(language))
	}
	for _, need := range status.Needs {
		a.printNeed(need.Message.String(), need.Action.Fix.String())
	}
}

func (a *app) printInstances(servers []api.Server, now time.Time) {
	if len(servers) == 0 {
		a.out.printf("  %s\n", dim(tr("list.none")))
		return
	}
	rows := [][]styled{columns("list.instance-columns")}
	for _, server := range servers {
		if len(server.Instances) == 0 {
			mark, paint := look(server.State)
			rows = append(rows, []styled{paint(mark), plain(server.Name), paint(stateWord(server.State))})
		}
		for _, instance := range server.Instances {
			rows = append(rows, instanceRow(server, instance, now))
		}
	}
	a.out.table("", rows)
	for _, server := range servers {
		if len(server.SplitBy) > 0 {
			a.out.printf("%s\n", dim(tr("list.split", "name", server.Name, "variables", server.SplitBy)))
		}
		if server.Share == nil {
			continue
		}
		for key, value := range server.Share.Choices {
			command := "mcpool set " + environ.ShellQuote(server.Name) + " " + key + "=" + strings.Trim(string(value), `"`)
			a.out.printf("%s\n", dim(tr("list.could-save", "name", server.Name, "command", command, "memory", humanize.Bytes(server.Share.SavesBytes))))
		}
	}
}

func instanceRow(server api.Server, instance api.Instance, now time.Time) []styled {
	mark, paint := look(instance.State)
	state := stateWord(instance.State)
	if instance.Retiring {
		state = tr("list.retiring")
	}
	cpu := dim("-")
	if instance.PID != 0 {
		cpu = plain(fmt.Sprintf("%.0f%%", instance.CPUPercent))
	}
	calls := fmt.Sprintf("%d/%d", instance.InFlight, server.MaxConcurrentCalls)
	if instance.Queued > 0 {
		calls += ", " + tr("list.waiting", "count", instance.Queued)
	}
	users := instance.Session
	if users == "" {
		users = tr("list.session-count", "count", len(instance.Sessions))
	}
	environment := plain(instance.Environment)
	if instance.Environment == "" && instance.State == api.StateConnected {
		environment = dim(tr("list.you"))
	}
	return []styled{
		paint(mark), plain(server.Name), paint(state), count(instance.PID), memory(instance.MemoryBytes), cpu,
		plain(calls), plain(users), environment, recycling(instance, now),
	}
}

func memory(bytes uint64) styled {
	if bytes == 0 {
		return dim("-")
	}
	return plain(humanize.Bytes(bytes))
}

func recycling(instance api.Instance, now time.Time) styled {
	switch {
	case instance.Leased:
		return plain(tr("list.no-leased"))
	case instance.RecycleAt == 0:
		return dim("-")
	}
	return plain(tr("list.in", "time", max(time.UnixMilli(instance.RecycleAt).Sub(now), 0).Round(time.Second)))
}
