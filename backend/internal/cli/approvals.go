package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
)

func approvalsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "approvals",
		Short: "tool.approvals",
		Long:  "tool.approvals-long",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd.Context(), a, api.ListApprovals, api.None{}, a.printWaiting)
		},
	}
}

// printWaiting never cuts the arguments: what is not seen must not be approved.
func (a *app) printWaiting(waiting []api.WaitingCall) {
	if len(waiting) == 0 {
		a.out.say("tool.none-waiting")
		return
	}
	for _, w := range waiting {
		a.out.say("tool.waiting", "id", bold(w.ID), "agent", cmp.Or(w.Agent, w.Session), "tool", cyan(w.Tool), "server", cyan(w.Server),
			"project", cmp.Or(a.short(w.Project), "~"), "left", time.Until(time.UnixMilli(w.ExpiresAt)).Round(time.Second).String())
		a.out.block("  ", w.Text)
		a.out.printf("\n")
	}
	a.out.say("tool.how-to-answer")
}

func approveCommand(a *app) *cobra.Command {
	var session, always bool
	cmd := answerCommand(a, "approve", "tool.approve", "tool.approved", func() api.Answer {
		if always {
			return api.AnswerAlways
		} else if session {
			return api.AnswerSession
		}
		return api.AnswerOnce
	})
	cmd.Flags().BoolVar(&session, "session", false, "tool.flag-session")
	cmd.Flags().BoolVar(&always, "always", false, "tool.flag-always")
	exclusive(cmd, "always", "session")
	return cmd
}

func denyCommand(a *app) *cobra.Command {
	return answerCommand(a, "deny", "tool.deny", "tool.denied", func() api.Answer { return api.AnswerDeny })
}

func answerCommand(a *app, verb, short, done string, answer func() api.Answer) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " ID",
		Short:             short,
		Args:              takes("ID"),
		ValidArgsFunction: a.completeApprovals,
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd.Context(), a, api.AnswerApproval, api.AnswerRequest{ID: args[0], Answer: answer()}, func(answered api.WaitingCall) {
				a.out.say(done, "tool", bold(answered.Tool), "server", answered.Server)
			})
		},
	}
}

func (a *app) completeApprovals(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if len(args) == 0 {
		for _, w := range peek(cmd.Context(), a, api.ListApprovals, api.None{}) {
			ids = append(ids, cobra.CompletionWithDesc(w.ID, oneLine(w.Agent+" "+w.Server+" "+w.Tool)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
