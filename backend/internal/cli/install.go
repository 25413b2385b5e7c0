package cli

import (
	"context"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
)

// installation is one request on its way through the user's answers and consent.
type installation struct {
	*app
	request     api.InstallRequest
	pairs       []string
	yes, dryRun bool
}

func (i *installation) defineFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&i.pairs, "set", nil, "install.flag-set")
	flags.BoolVar(&i.request.AllowRisks, "allow-risks", false, "install.flag-allow-risks")
	flags.BoolVar(&i.dryRun, "dry-run", false, "install.flag-dry-run")
	flags.BoolVarP(&i.yes, "yes", "y", false, "install.flag-yes")
}

func installCommand(a *app) *cobra.Command {
	i, confined := &installation{app: a}, false
	cmd := &cobra.Command{
		Use:   "install NAME[@VERSION]",
		Short: "install.command",
		Long:  "install.command-long",
		Example: `  mcpool install filesystem
  mcpool install memory --global --set FOLDER=~/notes
  mcpool install context7 --via remote --as docs`,
		Args:              takes("NAME"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
		if i.request.Origin, i.request.Name = origin, args[0]; cmd.Flags().Changed("sandbox") {
			i.request.Sandbox = &confined
		}
		return i.install(ctx)
	})
	cmd.Flags().StringVar(&i.request.As, "as", "", "install.flag-as")
	cmd.Flags().BoolVarP(&i.request.Global, "global", "g", false, "install.flag-global")
	cmd.Flags().StringVar(&i.request.Via, "via", "", "install.flag-via")
	cmd.Flags().BoolVar(&confined, "sandbox", false, "install.flag-sandbox")
	i.defineFlags(cmd)
	return cmd
}

func (i *installation) install(ctx context.Context) error {
	plan, err := i.settle(ctx)
	if err != nil {
		return err
	} else if i.dryRun {
		return i.report(plan, func() {})
	}
	if err := i.agree(ctx, plan, tr("install.question", "name", plan.As)); err != nil {
		return err
	}
	result, err := await(ctx, i.app, tr("install.trying", "name", plan.As), api.Install, i.request)
	if err != nil {
		return err
	}
	if err := i.report(result, func() { i.printInstalled(result) }); err != nil || !result.NeedsLogin {
		return err
	}
	if !i.interactive() || i.json {
		i.err.say("install.sign-in-next", "name", environ.ShellQuote(result.Name))
		return nil
	}
	return i.login(ctx, api.LoginRequest{ServerRef: api.ServerRef{Origin: i.request.Origin, Name: result.Name}})
}

// preview takes what the user is to see before a question, which under --json is no part of the answer.
func (i *installation) preview() *printer {
	if i.json {
		return i.err
	}
	return i.out
}

// settle asks for what the plan lacks, and shows it.
func (i *installation) settle(ctx context.Context) (plan api.InstallPlan, err error) {
	if i.request.Values, err = parseValues(i.pairs); err != nil {
		return plan, err
	}
	if plan, err = await(ctx, i.app, "install.searching", api.PlanInstall, i.request); err != nil {
		return plan, err
	}
	p := i.preview()
	i.printListing(p, plan.Listing)
	if missing := missingInputs(plan); len(missing) > 0 && plan.Obstacle == nil && i.interactive() && !i.dryRun {
		if err := i.askFor(ctx, missing); err != nil {
			return plan, err
		}
		if plan, err = call(ctx, i.app, api.PlanInstall, i.request); err != nil {
			return plan, err
		}
	}
	if i.printWays(p, plan); plan.Obstacle != nil {
		return plan, plan.Obstacle
	}
	i.printPlan(p, plan)
	i.request.Digest = plan.Digest
	return plan, nil
}

func parseValues(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, misuse("install.not-a-pair") // it may be a secret, so it is not repeated
		}
		values[key] = strings.TrimPrefix(values[key]+"\n"+value, "\n")
	}
	return values, nil
}

func missingInputs(plan api.InstallPlan) []api.Input {
	return slices.DeleteFunc(slices.Clone(plan.Inputs), func(input api.Input) bool { return !input.Missing })
}

func (i *installation) askFor(ctx context.Context, inputs []api.Input) error {
	for _, input := range inputs {
		var value string
		title, about := oneLine(input.Key), oneLine(input.Description)
		line := huh.NewInput().Title(title).Description(about).Placeholder(oneLine(input.Placeholder)).Validate(notEmpty).Value(&value)
		var field huh.Field = line
		if input.Secret {
			line.EchoMode(huh.EchoModePassword)
		} else if len(input.Choices) > 0 {
			field = huh.NewSelect[string]().Title(title).Description(about).Options(huh.NewOptions(input.Choices...)...).Value(&value)
		}
		if err := i.ask(ctx, huh.NewGroup(field)); err != nil {
			return err
		}
		i.request.Values[input.Key] = value
	}
	return nil
}

// agree asks about the plan's risks apart from the plan, so that no habitual yes covers them.
func (i *installation) agree(ctx context.Context, plan api.InstallPlan, question string) error {
	var keys []string
	for _, input := range missingInputs(plan) {
		keys = append(keys, input.Key)
	}
	if len(keys) > 0 {
		return api.Fail(api.CodeInvalid, "install.values-missing", "keys", keys)
	}
	if len(plan.Risks) > 0 && !i.request.AllowRisks && !i.yes && i.interactive() {
		if err := i.approve(ctx, tr("install.risks-question"), false); err != nil {
			return err
		}
		i.request.AllowRisks = true
	}
	return i.approve(ctx, question, i.yes)
}

func (i *installation) printWays(p *printer, plan api.InstallPlan) {
	for _, way := range plan.Ways {
		if way.ID != plan.Via && way.Problem == nil && plan.From == "" {
			p.printf("  %s\n", dim(tr("install.other-way", "via", way.ID, "target", way.Target)))
		}
	}
}

func (i *installation) printPlan(p *printer, plan api.InstallPlan) {
	p.printf("\n")
	switch {
	case plan.From != "":
		p.say("install.from-to", "name", bold(plan.As), "from", plan.From, "to", plan.Listing.Version)
		p.diff("  ", plan.Before+"\n", plan.Runs+"\n", strings.Count(plan.Runs, "\n")+1)
	case plan.Global:
		p.say("install.for-all-projects", "name", bold(plan.As))
		p.block("    ", plan.Runs)
	default:
		p.say("install.for-this-project", "name", bold(plan.As))
		p.block("    ", plan.Runs)
	}
	p.printf("\n")
	for _, sentence := range plan.Access {
		p.printf("%s\n", i.short(sentence.String()))
	}
	for _, input := range plan.Inputs {
		if i.request.Values[input.Key] == "" && (input.Missing || plan.From == "") {
			p.say("install.can-set", "key", cyan(input.Key), "required", input.Missing, "about", input.Description)
		}
	}
	for _, risk := range plan.Risks {
		p.say("install.risk", "mark", red("!"), "risk", bold(risk))
	}
}

func (i *installation) printInstalled(result api.InstallResult) {
	i.out.say("install.done", "mark", green("✓"), "name", bold(strings.TrimSpace(result.Name+" "+result.Version)), "file", i.short(result.File))
	if len(result.Tools) > 0 {
		i.out.table("  ", [][]styled{{dim(strings.Join(result.Tools, ", "))}})
	}
	if result.Keychain != nil {
		i.out.say("install.secrets-kept", "place", i.keptIn(*result.Keychain))
	}
}
