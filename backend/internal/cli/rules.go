package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/servers/policy"
)

func setRulesCommand(a *app, action api.RuleAction, short, example string) *cobra.Command {
	request := api.RulesRequest{Action: action}
	cmd := &cobra.Command{
		Use:               string(action) + " SERVER PATTERN...",
		Short:             short,
		Long:              "tool.rule-long",
		Example:           example,
		Args:              takesAtLeast("SERVER", "PATTERN"),
		ValidArgsFunction: a.completePatterns,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, patterns []string) error {
			request.ServerRef, request.Patterns = server, patterns
			rules, err := call(ctx, a, api.SetRules, request)
			if err != nil {
				return err
			}
			a.noteUnknownAgent(ctx, request.Agent)
			defer a.noteExceptions(request, rules)
			return a.report(withSwitches(rules), func() {
				a.out.say("tool.rule-saved", "mark", green("✓"))
				if len(rules) > 0 {
					a.printRules(rules)
				}
			})
		}),
	}
	ruleFlags(a, cmd, &request)
	return cmd
}

// ruleAndSwitch is a rule in JSON, where no field that "tool off" has printed is ever removed.
type ruleAndSwitch struct {
	api.Rule
	api.ToolSwitch
}

func withSwitches(rules []api.Rule) []ruleAndSwitch {
	all := []ruleAndSwitch{}
	for _, rule := range rules {
		all = append(all, ruleAndSwitch{rule, api.ToolSwitch{Tool: rule.Pattern, On: rule.Action != api.RuleOff, Everywhere: rule.Project == ""}})
	}
	return all
}

func ruleFlags(a *app, cmd *cobra.Command, request *api.RulesRequest) {
	agentFlag(a, cmd, &request.Agent, "tool.flag-agent")
	cmd.Flags().BoolVar(&request.Everywhere, "everywhere", false, "tool.flag-everywhere")
}

func agentFlag(a *app, cmd *cobra.Command, id *string, usage string) {
	cmd.Flags().StringVar(id, "agent", "", usage)
	_ = cmd.RegisterFlagCompletionFunc("agent", func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.agentIDs(cmd.Context()), cobra.ShellCompDirectiveNoFileComp
	})
}

// agentIDs lists the agents that can be wired, and those that have a session.
func (a *app) agentIDs(ctx context.Context) (ids []string) {
	origin, _ := a.origin()
	for _, agent := range peek(ctx, a, api.ListAgents, origin) {
		ids = append(ids, agent.ID)
	}
	for _, session := range peek(ctx, a, api.GetStatus, api.None{}).Sessions {
		if id := oneLine(session.Agent); id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// noteUnknownAgent warns, since a mistyped id leaves the real agent unrestricted. Any program may connect by any id, though.
func (a *app) noteUnknownAgent(ctx context.Context, id string) {
	if id != "" && !slices.Contains(a.agentIDs(ctx), id) {
		a.err.labelled(yellow(tr("add.label-note")), tr("tool.unknown-agent", "agent", id))
	}
}

// noteExceptions names the rules that outrank a new restriction, which would otherwise seem to hold for all its tools.
func (a *app) noteExceptions(request api.RulesRequest, rules []api.Rule) {
	for _, rule := range rules {
		if !slices.ContainsFunc(rules, func(made api.Rule) bool {
			return made.Server == request.Name && made.Agent == request.Agent && made.Action == request.Action &&
				slices.Contains(request.Patterns, made.Pattern) && policy.IsException(rule, made)
		}) {
			continue
		}
		reset := "mcpool tool reset " + environ.ShellQuote(rule.Server) + " " + environ.ShellQuote(rule.Pattern)
		if rule.Agent != "" {
			reset += " --agent " + environ.ShellQuote(rule.Agent)
		}
		if rule.Project == "" {
			reset += " --everywhere"
		}
		a.err.labelled(yellow(tr("add.label-note")), tr("tool.exception", "action", string(rule.Action), "server", rule.Server, "pattern", rule.Pattern, "reset", reset))
	}
}

func listRulesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "rules [SERVER]",
		Short:             "tool.rules",
		Args:              takes("[SERVER]"),
		ValidArgsFunction: a.completeServers,
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			return show(ctx, a, api.ListRules, api.ServerRef{Origin: origin, Name: cmp.Or(args...)}, a.printRules)
		}),
	}
}

func resetRulesCommand(a *app) *cobra.Command {
	var request api.RulesRequest
	var all *bool
	cmd := &cobra.Command{
		Use:               "reset (SERVER [PATTERN...] | --all)",
		Short:             "tool.reset",
		Long:              "tool.reset-long",
		Example:           "  mcpool tool reset filesystem write_file\n  mcpool tool reset '*' --agent codex --everywhere",
		ValidArgsFunction: a.completePatterns,
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) (err error) {
			rules := []api.Rule{}
			if *all {
				_, err = call(ctx, a, api.ResetRules, api.None{})
			} else {
				request.ServerRef, request.Patterns = api.ServerRef{Origin: origin, Name: args[0]}, args[1:]
				rules, err = call(ctx, a, api.RemoveRules, request)
			}
			if err != nil {
				return err
			}
			return a.report(rules, func() {
				a.out.say("tool.rule-removed", "mark", green("✓"))
				if len(rules) > 0 {
					a.printRules(rules)
				}
			})
		}),
	}
	ruleFlags(a, cmd, &request)
	all = namesOrAll(cmd, "SERVER", "tool.flag-all")
	exclusive(cmd, "all", "agent", "everywhere")
	return cmd
}

func (a *app) printRules(rules []api.Rule) {
	if len(rules) == 0 {
		a.out.say("tool.no-rules")
		return
	}
	paints := map[api.RuleAction]func(string) styled{api.RuleOff: red, api.RuleAsk: yellow, api.RuleOn: green}
	rows := [][]styled{columns("tool.rule-columns")}
	for _, rule := range rules {
		rows = append(rows, []styled{
			bold(rule.Server), plain(rule.Pattern), paints[rule.Action](string(rule.Action)),
			plain(cmp.Or(rule.Agent, tr("tool.all"))), plain(cmp.Or(a.short(rule.Project), tr("tool.all"))),
		})
	}
	a.out.table("", rows)
}

func (a *app) completePatterns(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, directive := a.completeTools(cmd, args[:min(len(args), 1)], typed)
	if len(args) > 0 {
		names = append(names, api.PatternWrites)
	}
	return names, directive
}
