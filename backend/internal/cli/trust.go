package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
)

func trustCommand(a *app) *cobra.Command {
	var yes, always bool
	cmd := &cobra.Command{
		Use:     "trust",
		Short:   "trust.command",
		Long:    "trust.command-long",
		Example: "  mcpool trust\n  mcpool trust --yes -C ~/code/api\n  mcpool trust --always",
		Args:    takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			return a.trust(ctx, origin, yes, always)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "trust.flag-yes")
	cmd.Flags().BoolVar(&always, "always", false, "trust.flag-always")
	return cmd
}

func (a *app) trust(ctx context.Context, origin api.Origin, yes, always bool) error {
	review, err := call(ctx, a, api.ReviewTrust, origin)
	if err != nil {
		return err
	}
	if review.Project == "" {
		return api.Fail(api.CodeInvalid, "trust.not-a-project", "dir", origin.Dir)
	}
	if review.Trusted && !hasPending(review) && (!always || review.Always != "") {
		return show(ctx, a, api.List, origin, func(project api.Project) {
			a.out.say("trust.unchanged", "project", bold(a.short(review.Project)))
			a.printProblems(project.Problems)
		})
	}

	shownOn := a.out
	if a.json || (!yes && a.interactive()) { // beside the question, even where the output is piped away
		shownOn = a.err
	}
	a.printReview(shownOn, review)
	question := tr("trust.question")
	if always {
		shownOn.printf("%s\n", yellow(tr("trust.always-warning")))
		question = tr("trust.always-question")
	}
	if err := a.approve(ctx, question, yes); err != nil {
		return err
	}
	return show(ctx, a, api.Trust, api.TrustRequest{Origin: origin, Digest: review.Digest, Always: always}, func(project api.Project) {
		a.out.printf("%s %s\n", green(tr("trust.done")), bold(a.short(project.Project)))
		a.printProblems(project.Problems)
	})
}

func hasPending(review api.TrustReview) bool {
	return slices.ContainsFunc(review.Entries, func(e api.TrustEntry) bool { return e.Approval != api.ApprovalApproved })
}

// printReview shows each pending entry whole, never cut to the terminal's width: what is not seen must not be approved.
func (a *app) printReview(p *printer, review api.TrustReview) {
	p.printf("%s\n\n", bold(a.short(review.Project)))
	var approved []string
	for _, entry := range review.Entries {
		if entry.Approval == api.ApprovalApproved {
			approved = append(approved, entry.Name)
			continue
		}
		kind := tr("trust.changed")
		if entry.Approval == api.ApprovalNew {
			kind = tr("trust.new")
		}
		p.printf("%s  %s  %s:%d\n", bold(entry.Name), yellow(kind), dim(a.short(entry.File)), entry.Line)
		p.printf("  %s\n", cyan(entry.Target.String()))
		p.diff("  ", entry.Previous, entry.Text, strings.Count(entry.Text, "\n")+1)
		p.printf("\n")
	}
	if len(approved) > 0 {
		p.say("trust.approved-before", "names", approved)
		p.printf("\n")
	}
	p.say("trust.what-it-means")
}

func untrustCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "untrust",
		Short:   "trust.untrust",
		Long:    "trust.untrust-long",
		Example: "  mcpool untrust\n  mcpool untrust -C ~/code/api",
		Args:    takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			return show(ctx, a, api.Untrust, origin, func(project api.Project) {
				a.out.say("trust.withdrawn", "project", bold(a.short(project.Project)))
			})
		}),
	}
}
