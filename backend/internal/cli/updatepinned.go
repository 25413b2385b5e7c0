package cli

import (
	"context"
	"errors"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
)

// pinnedUpdate is an installed server once `update` has been through it.
type pinnedUpdate struct {
	api.Installed
	Changes *api.ToolsDiff `json:"changes,omitempty"`
	moved   bool
}

// updatePinned offers each installed server's new version, or that of the one with a name. It returns none for a server
// that `install` did not make.
func (i *installation) updatePinned(ctx context.Context, name string) (all []pinnedUpdate, err error) {
	request := api.InstalledRequest{Origin: i.request.Origin, Name: name, Check: !i.request.Rollback}
	servers, err := await(ctx, i.app, "install.searching", api.ListInstalled, request)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		update := pinnedUpdate{Installed: server}
		// A script that names no server, and has not said yes, only hears of the offers.
		if i.request.Rollback || server.Latest != "" && (name != "" || i.yes || i.dryRun || i.interactive()) {
			one := *i
			one.request.Update = server.Name
			err := one.move(ctx, &update)
			if err != nil && (name != "" || errors.Is(err, context.Canceled)) {
				return nil, err
			} else if _, declined := errors.AsType[exitStatus](err); err != nil && !declined {
				update.Problem = api.Failure(err)
			}
		}
		all = append(all, update)
	}
	return all, nil
}

// move asks before the other version first runs, and again once its tools are known.
func (i *installation) move(ctx context.Context, update *pinnedUpdate) error {
	plan, err := i.settle(ctx)
	if err != nil || i.dryRun {
		return err
	}
	if err := i.agree(ctx, plan, tr("install.try-question", "version", plan.Listing.Version)); err != nil {
		return err
	}
	trial, trying := i.request, tr("install.trying", "name", plan.As)
	trial.TryOnly = true
	tried, err := await(ctx, i.app, trying, api.Install, trial)
	if err != nil {
		return err
	}
	update.Changes = tried.Changes
	i.printToolsDiff(i.preview(), tried.Changes)
	if err := i.approve(ctx, tr("install.switch-question", "version", plan.Listing.Version), i.yes); err != nil {
		return err
	}
	result, err := await(ctx, i.app, trying, api.Install, i.request)
	if err != nil {
		return err
	}
	update.Version, update.Previous, update.Latest, update.Problem = result.Version, plan.From, "", nil
	update.moved = true
	i.preview().say("install.moved", "mark", green("✓"), "name", environ.ShellQuote(result.Name), "from", plan.From, "to", result.Version)
	return nil
}

func (i *installation) printToolsDiff(p *printer, diff *api.ToolsDiff) {
	switch {
	case diff == nil:
		p.say("install.tools-unknown")
	case len(diff.Changed)+len(diff.Removed) == 0:
		p.say("install.tools-same")
	default:
		p.toolChanges(diff.Changed)
		for _, name := range diff.Removed {
			p.printf("%s %s\n", bold(name), red(tr("install.tool-removed")))
		}
		changed := slices.DeleteFunc(slices.Clone(diff.Changed), func(tool api.ToolChange) bool { return tool.New })
		p.say("install.tools-sum", "new", len(diff.Changed)-len(changed), "changed", len(changed), "removed", len(diff.Removed))
	}
}

func (i *installation) reportUpdates(pinned []pinnedUpdate, launched []api.Installed) error {
	all := append([]pinnedUpdate{}, pinned...)
	for _, server := range launched {
		all = append(all, pinnedUpdate{Installed: server})
	}
	err := i.report(all, func() {
		if len(all) == 0 {
			i.out.say("launcher.nothing-to-update")
		}
		for _, server := range launched {
			i.printLaunched(server)
		}
		for _, server := range pinned {
			if server.Latest != "" {
				i.out.say("install.on-offer", "name", environ.ShellQuote(server.Name), "from", server.Version, "to", server.Latest)
			} else if server.Problem == nil && !i.request.Rollback && !server.moved {
				i.out.say("install.up-to-date", "name", server.Name, "version", server.Version)
			}
			if server.Problem != nil {
				i.err.labelled(red(server.Name+": "), server.Problem.Words().In(language))
			}
		}
	})
	return failIf(slices.ContainsFunc(all, func(server pinnedUpdate) bool { return server.Problem != nil }), err)
}
