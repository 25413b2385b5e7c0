package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

func setupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "setup.command",
		Long:  "setup.command-long",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return message.Error("setup.takes-no-name")
			}
			return nil
		},
		RunE: a.inProject(a.setup),
	}
}

// wizard is one run of setup. Its answers outlast a failed test, so that going back means editing them.
type wizard struct {
	*app
	project api.Project
	request api.AddRequest
	answers
}

func (a *app) setup(ctx context.Context, origin api.Origin, _ []string) (err error) {
	if !a.interactive() {
		return misuse("setup.needs-terminal")
	}
	w := &wizard{app: a, request: api.AddRequest{Origin: origin, Secrets: api.SecretsToKeychain}}
	if w.project, err = call(ctx, a, api.List, origin); err != nil {
		return err
	}
	for {
		if err := w.interview(ctx); err != nil {
			return err
		}
		trial, err := w.test(ctx)
		if err != nil {
			return err
		}
		switch next, err := w.decide(ctx, trial); {
		case err != nil:
			return err
		case next == stepSave:
			return w.save(ctx, trial)
		case next == stepLeave:
			a.err.say("setup.not-saved")
			return exitFailed
		}
	}
}

// test connects the entry apart from the pool. An entry that the daemon refuses is a failed test, not the wizard's end.
func (w *wizard) test(ctx context.Context) (trial api.TryResult, err error) {
	if w.request.Entry, err = json.Marshal(w.entry); err != nil {
		return trial, err
	}
	name := w.request.Name
	trial, err = await(ctx, w.app, tr("setup.connecting", "name", name), api.Try, api.TryRequest{AddRequest: w.request})
	if refused, ok := errors.AsType[*api.Error](err); ok {
		trial, err = api.TryResult{State: api.StateFailed, Reason: message.Text(refused.Error())}, nil
	}
	switch {
	case err != nil:
	case trial.State == api.StateConnected:
		w.err.say("setup.answers", "mark", green("✓"), "name", bold(name), "count", len(trial.Tools))
		w.err.table("  ", [][]styled{{dim(strings.Join(trial.Tools, ", "))}})
	case trial.State == api.StateNeedsLogin:
		w.err.say("setup.wants-sign-in", "mark", yellow("!"), "name", bold(name))
	default:
		w.err.labelled(red("✗ "), tr("setup.failed", "name", name, "cause", trial.Reason))
	}
	return trial, err
}

type wizardStep int

const (
	stepSave wizardStep = iota + 1
	stepEdit
	stepLeave
)

func (w *wizard) decide(ctx context.Context, trial api.TryResult) (wizardStep, error) {
	title := tr("setup.save-question")
	if slices.ContainsFunc(w.project.Servers, func(s api.Server) bool {
		return s.Name == w.request.Name && s.Source == w.source
	}) {
		title = tr("setup.replace-question", "name", w.request.Name)
	}
	edit, leave := huh.NewOption(tr("setup.edit"), stepEdit), huh.NewOption(tr("setup.leave"), stepLeave)
	switch trial.State {
	case api.StateConnected:
		return choose(ctx, w.app, title, huh.NewOption(tr("setup.save"), stepSave), edit, leave)
	case api.StateNeedsLogin:
		return choose(ctx, w.app, title, huh.NewOption(tr("setup.save-and-sign-in"), stepSave), edit, leave)
	default:
		return choose(ctx, w.app, title, edit, huh.NewOption(tr("setup.save-anyway"), stepSave), leave)
	}
}

func (w *wizard) save(ctx context.Context, trial api.TryResult) error {
	result, err := w.add(ctx, w.request)
	if err != nil || trial.State != api.StateNeedsLogin {
		return err
	}
	return w.login(ctx, api.LoginRequest{ServerRef: api.ServerRef{Origin: w.request.Origin, Name: w.request.Name, File: result.File}})
}
