package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
)

// consent is the flags of a command that shows what it would write, and asks.
type consent struct{ dryRun, yes bool }

func (c *consent) flags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "adopt.flag-dry-run")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "adopt.flag-yes")
	return cmd
}

// forAgents completes such a command, whose arguments are agents.
func (c *consent) forAgents(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = completeAgents
	return c.flags(cmd)
}

// step is a change to agents' files: previewed, confirmed once, and then made exactly so.
type step struct {
	consent
	// question, done and nothing are ids in the catalog.
	question, done, nothing string
	secrets                 api.SecretPolicy
	// single says that the JSON is that of the one agent named.
	single bool
	run    func(api.Confirmation) (api.AgentsPlan, error)
	// then follows a step that went wholly well. A step that has one is confirmed even if it changes no file.
	then func() error
}

func adoptCommand(a *app) *cobra.Command {
	var c consent
	var request api.AdoptRequest
	var secrets string
	cmd := c.forAgents(&cobra.Command{
		Use:     "adopt [AGENT...]",
		Short:   "adopt.adopt",
		Long:    "adopt.adopt-long",
		Example: "adopt.adopt-examples",
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			request.Origin, request.Agents, request.Executable = origin, args, invokedPath()
			request.Secrets = cmp.Or(api.SecretPolicy(secrets), api.SecretsToKeychain)
			return a.take(ctx, step{
				consent: c, question: "adopt.ask-adopt", done: "adopt.adopted", nothing: "adopt.in-step", secrets: request.Secrets,
				run: func(confirmation api.Confirmation) (api.AgentsPlan, error) {
					request.Confirmation = confirmation
					return await(ctx, a, "adopt.working", api.Adopt, request)
				},
			})
		}),
	})
	importChoices(cmd, &request.Skip, &secrets)
	cmd.Flags().BoolVar(&request.ProjectFiles, "project-files", false, "adopt.flag-project-files")
	return cmd
}

func leaveCommand(a *app) *cobra.Command {
	var c consent
	return c.flags(&cobra.Command{
		Use:   "leave",
		Short: "adopt.leave",
		Long:  "adopt.leave-long",
		Args:  takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			return a.take(ctx, step{
				consent: c, question: "adopt.ask-leave", done: "adopt.left",
				run: func(confirmation api.Confirmation) (api.AgentsPlan, error) {
					return await(ctx, a, "adopt.working", api.Leave, api.UnwireRequest{Origin: origin, Confirmation: confirmation})
				},
				then: func() error { return a.client.Quit(ctx) },
			})
		}),
	})
}

func wireCommand(a *app) *cobra.Command {
	var c consent
	var request api.WireRequest
	cmd := c.forAgents(&cobra.Command{
		Use:     "wire AGENT...",
		Short:   "adopt.wire",
		Long:    "adopt.wire-long",
		Example: "adopt.wire-examples",
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			request.Origin, request.Agents, request.Executable = origin, args, invokedPath()
			return a.take(ctx, step{
				consent: c, question: "adopt.ask-wire", done: "adopt.wired", nothing: "adopt.wired-already", single: len(args) == 1,
				run: func(confirmation api.Confirmation) (api.AgentsPlan, error) {
					request.Confirmation = confirmation
					return await(ctx, a, "adopt.working", api.WireMany, request)
				},
			})
		}),
	})
	namesOrAll(cmd, "AGENT", "adopt.flag-all-found")
	cmd.Flags().BoolVar(&request.Merged, "merged", false, "adopt.flag-merged")
	cmd.Flags().BoolVar(&request.ProjectFiles, "project-files", false, "adopt.flag-project-files")
	return cmd
}

func unwireCommand(a *app) *cobra.Command {
	var c consent
	cmd := c.forAgents(&cobra.Command{
		Use:   "unwire AGENT...",
		Short: "adopt.unwire",
		Long:  "adopt.unwire-long",
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			return a.take(ctx, step{
				consent: c, question: "adopt.ask-unwire", done: "adopt.unwired", nothing: "adopt.nothing-to-restore", single: len(args) == 1,
				run: func(confirmation api.Confirmation) (api.AgentsPlan, error) {
					return await(ctx, a, "adopt.working", api.UnwireMany, api.UnwireRequest{Origin: origin, Confirmation: confirmation, Agents: args})
				},
			})
		}),
	})
	namesOrAll(cmd, "AGENT", "adopt.flag-all-wired")
	return cmd
}

// invokedPath keeps the links by which the user reached this program: they outlast an upgrade, and their target may not.
func invokedPath() string {
	path, err := exec.LookPath(os.Args[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return ""
	}
	return path
}

func (a *app) take(ctx context.Context, s step) error {
	plan, err := s.run(api.Confirmation{DryRun: true})
	if err != nil {
		return err
	} else if !a.json {
		a.printPlan(plan, s.secrets)
	}
	var names []string
	for _, agent := range plan.Agents {
		names = append(names, agent.Name)
	}
	changes, whole := plan.Changes || s.then != nil, len(plan.Problems) == 0
	if !s.dryRun && changes {
		err = a.approve(ctx, tr(s.question, "agents", names), s.yes)
	}
	if err == nil && !s.dryRun {
		plan, err = s.run(api.Confirmation{Digest: plan.Digest})
	}
	if err == nil && !s.dryRun && whole && s.then != nil {
		err = s.then()
	}
	if err != nil {
		return err
	}
	var result any = plan
	if s.single {
		result = plan.Agents[0]
	}
	return failIf(!whole, a.report(result, func() {
		switch {
		case s.dryRun && changes:
			a.out.say("adopt.dry-run")
		case !whole:
			a.out.say("adopt.partly")
		case changes:
			a.out.say(s.done, "mark", green("✓"), "agents", names)
		case names == nil:
			a.out.say("adopt.no-agents")
		default:
			a.out.say(s.nothing, "agents", names)
		}
	}))
}

func (a *app) printPlan(plan api.AgentsPlan, secrets api.SecretPolicy) {
	a.printServers(plan.Servers, secrets)
	if len(plan.Trusts) > 0 {
		a.out.printf("%s\n", bold(tr("adopt.trusts")))
		for _, trust := range plan.Trusts {
			a.out.printf("  %s  %s\n", a.short(trust.Project), dim(trust.Agent))
			for _, entry := range trust.Entries {
				a.out.printf("    %s %s  %s\n", green("+"), bold(entry.Name), entry.Target)
			}
		}
		a.out.printf("\n")
	}
	for _, agent := range plan.Agents {
		if len(agent.Files)+len(agent.Warnings)+len(agent.Gains)+len(agent.Loses) > 0 {
			a.printWirePlan(agent)
		}
	}
	a.printProblems(plan.Problems)
}

func (a *app) printWirePlan(plan api.WirePlan) {
	a.out.printf("%s\n", bold(plan.Name))
	for _, file := range plan.Files {
		a.out.printf("  %s\n", a.short(file.File))
		for _, change := range file.Changes {
			a.out.printf("    %s\n", a.serverIn(api.ServerIn{Name: change.Name, Project: change.Project}))
			if change.Before != "" {
				a.out.printf("      %s\n", red("- "+change.Before))
			}
			if change.After != "" {
				a.out.printf("      %s\n", green("+ "+change.After))
			}
		}
	}
	names := func(servers []api.ServerIn) (names []string) {
		for _, server := range servers {
			names = append(names, a.serverIn(server))
		}
		return names
	}
	if len(plan.Gains) > 0 {
		a.out.labelled(green("  + "), tr("adopt.gains", "names", names(plan.Gains)))
	}
	if len(plan.Loses) > 0 {
		a.out.labelled(red("  - "), tr("adopt.loses", "names", names(plan.Loses)))
	}
	if len(plan.Gains)+len(plan.Loses) == 0 {
		a.out.labelled(dim("  = "), tr("adopt.same-servers"))
	}
	for _, warning := range plan.Warnings {
		a.out.labelled(yellow("  ! "), a.short(warning.In(language)))
	}
	a.out.printf("\n")
}

func (a *app) serverIn(server api.ServerIn) string {
	if server.Project == "" {
		return server.Name
	}
	return tr("adopt.in-project", "name", server.Name, "project", a.short(server.Project))
}
