package status

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/session"
	"mcpool/backend/message"
)

// needList holds one Need for each cause, also where a global file or a login holds up several projects.
type needList []api.Need

func (l *needList) add(need api.Need, identity ...string) {
	need.ID = string(need.Cause) + "-" + state.Digest(identity...)[:12]
	if !slices.ContainsFunc(*l, func(other api.Need) bool { return other.ID == need.ID }) {
		*l = append(*l, need)
	}
}

func (p *report) addNeeds(needs *needList) {
	root := p.snap.Config.Root
	p.addTrust(needs)
	p.addProblems(needs)
	for _, r := range p.rows {
		p.addFailure(needs, r)
		if _, changed := p.hub.UnderReview(p.snap, r.server); len(changed) > 0 {
			needs.add(api.Need{
				Cause: api.CauseToolsChanged, Project: root, Server: r.Name, File: r.File,
				Message: message.New("status.tools-changed", "name", r.Name, "count", len(changed)),
				Action:  api.Action{Kind: api.ActionReviewTools, Fix: message.New("status.do-review", "name", environ.ShellQuote(r.Name))},
			}, root, r.Name)
		}
	}
}

// addGlobalNeeds leaves out a failure that may be for want of a variable or a folder, which agents do bring.
func (p *report) addGlobalNeeds(needs *needList) {
	p.addProblems(needs)
	for _, r := range p.rows {
		if r.Action != nil && r.Action.Kind == api.ActionSetSecret {
			p.addFailure(needs, r)
		}
	}
}

// addTrust asks only with cause: the project has entries of its own, or a server that wants its folder is held back.
func (p *report) addTrust(needs *needList) {
	var blocked, held []string
	for _, r := range p.rows {
		erred := slices.ContainsFunc(r.live, func(i session.Instance) bool { return i.Process != nil && i.Process.Erred.Load() })
		if r.server.Denied == api.StateBlocked {
			blocked = append(blocked, r.Name)
		} else if errors.Is(r.lead.Err, config.ErrNeedsTrust) || r.Displaced && (erred || r.State == api.StateFailed) {
			held = append(held, r.Name)
		}
	}
	root := p.snap.Config.Root
	need, name := api.Need{Cause: api.CauseUntrusted, Project: root, Action: *launch.TrustAction(root)}, filepath.Base(root)
	switch {
	case p.snap.Config.Trusted && len(blocked) > 0:
		need.Cause, need.Message = api.CauseChanged, message.New("status.project-changed", "project", name, "servers", someOf(blocked))
	case len(blocked) > 0:
		need.Message = message.New("status.project-wants", "project", name, "servers", someOf(blocked))
	case len(held) > 0:
		need.Message = message.New("status.held-back", "project", name, "servers", someOf(held))
	default:
		return
	}
	needs.add(need, root)
}

func someOf(names []string) message.Message {
	const most = 3
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		return message.New("status.and-more", "names", strings.Join(quoted, ", "), "count", len(names)-most)
	}
	return message.Text(strings.Join(quoted, ", "))
}

// addProblems covers whole files. A bad entry is a failed row.
func (p *report) addProblems(needs *needList) {
	for _, problem := range slices.Concat(p.snap.Config.Problems, p.hub.StoreProblems()) {
		if problem.Server == "" && !problem.Warning {
			needs.add(api.Need{
				Cause: api.CauseConfig, Project: p.snap.Config.Root, File: problem.File, Message: problem.Message,
				Action: api.Action{Kind: api.ActionEdit, Fix: message.New("servers.do-correct", "place", problem.File)},
			}, problem.File)
		}
	}
}

func (p *report) addFailure(needs *needList, r *row) {
	if r.State != api.StateFailed && r.State != api.StateNeedsLogin || r.Action.Kind == api.ActionTrust {
		return
	}
	need := api.Need{Project: p.snap.Config.Root, Server: r.Name, File: r.File, Action: *r.Action}
	identity := []string{r.File, r.Name}
	switch r.Action.Kind {
	case api.ActionLogin:
		need.Cause, need.Message = api.CauseLogin, message.New("status.needs-login", "name", r.Name)
	case api.ActionSetSecret:
		need.Cause, need.Message = api.CauseSecret, message.New("status.needs-secret", "name", r.Name, "id", r.Action.Secret)
	case api.ActionEdit:
		need.Cause, need.Message = api.CauseFailed, message.New("status.cannot-start", "name", r.Name, "cause", r.Summary)
	default:
		need.Cause, need.Message = api.CauseFailed, message.New("status.failed", "name", r.Name, "cause", r.Summary)
		if !r.AcrossProjects {
			identity = append(identity, need.Project)
		}
	}
	needs.add(need, identity...)
}
