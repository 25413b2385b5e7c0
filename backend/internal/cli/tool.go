package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
)

func toolCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tool",
		Short:   "tool.command",
		Long:    "tool.command-long",
		Example: "  mcpool tool off github delete_repository --everywhere\n  mcpool tool ask filesystem @writes\n  mcpool tool accept github",
		Args:    takes(),
		RunE: func(*cobra.Command, []string) error {
			return misuse("cli.missing-command", "commands", []string{"off", "ask", "on", "rules", "reset", "review", "accept"})
		},
	}
	cmd.AddCommand(
		setRulesCommand(a, api.RuleOff, "tool.off", "  mcpool tool off filesystem write_file edit_file\n  mcpool tool off '*' @writes --agent codex --everywhere"),
		setRulesCommand(a, api.RuleAsk, "tool.ask", "  mcpool tool ask github 'delete_*'"),
		setRulesCommand(a, api.RuleOn, "tool.on", "  mcpool tool on filesystem write_file"),
		listRulesCommand(a), resetRulesCommand(a), reviewToolsCommand(a), acceptToolsCommand(a))
	return cmd
}

func reviewToolsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "review SERVER",
		Short:             "tool.review",
		Long:              "tool.review-long",
		Example:           "  mcpool tool review github",
		Args:              takes("SERVER"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, _ []string) error {
			return show(ctx, a, api.ReviewTools, server, a.printToolReview)
		}),
	}
}

func acceptToolsCommand(a *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "accept SERVER",
		Short:             "tool.accept",
		Long:              "tool.accept-long",
		Example:           "  mcpool tool accept github",
		Args:              takes("SERVER"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, _ []string) error {
			review, err := call(ctx, a, api.ReviewTools, server)
			if err != nil {
				return err
			}
			if len(review.Changes) == 0 {
				return a.report(review, func() { a.printToolReview(review) })
			}
			if !a.json {
				a.printToolReview(review)
			}
			if err := a.approve(ctx, tr("tool.accept-question"), yes); err != nil {
				return err
			}
			if _, err := call(ctx, a, api.AcceptTools, api.AcceptToolsRequest{ServerRef: server, Digest: review.Digest}); err != nil {
				return err
			}
			return a.report(review, func() { a.out.say("tool.accepted", "mark", green("✓"), "server", review.Server) })
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "tool.flag-yes")
	return cmd
}

func (a *app) printToolReview(review api.ToolReview) {
	a.out.toolChanges(review.Changes)
	switch {
	case len(review.Changes) == 0:
		a.out.say("tool.unchanged", "server", review.Server)
	case review.Withheld:
		a.out.say("tool.all-withheld")
	}
}

func (p *printer) toolChanges(changes []api.ToolChange) {
	for _, change := range changes {
		kind := tr("trust.changed")
		if change.New {
			kind = tr("trust.new")
		}
		p.printf("%s %s\n", bold(change.Tool), yellow(kind))
		if change.Previous == "" {
			p.diff("  ", "", change.Text, 0)
		} else {
			p.wordDiff("  ", change.Words)
		}
		for _, warning := range change.Warnings {
			p.say("tool.withheld-for", "mark", red("!"), "warning", warning)
		}
	}
}

// wordDiff prints the lines that changed, with a few around them. Brackets mark the words, so that a pipe keeps the marks.
func (p *printer) wordDiff(indent string, parts []api.DiffPart) {
	const around = 3
	lines, changed := []string{""}, []bool{false}
	for _, part := range parts {
		for i, text := range strings.Split(part.Text, "\n") {
			if i > 0 {
				lines, changed = append(lines, ""), append(changed, false)
			}
			piece, last := plain(text), len(lines)-1
			if text != "" && part.Removed {
				piece, changed[last] = red("[-"+text+"-]"), true
			} else if text != "" && part.Added {
				piece, changed[last] = green("{+"+text+"+}"), true
			}
			lines[last] += p.render(piece)
		}
	}
	skipping := false
	for i, line := range lines {
		shown := slices.Contains(changed[max(0, i-around):min(len(lines), i+around+1)], true)
		if shown && line != "" {
			p.write(indent + line + "\n")
		} else if !shown && !skipping {
			p.printf("%s%s\n", indent, dim("..."))
		}
		skipping = !shown
	}
}
