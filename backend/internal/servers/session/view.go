package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
)

// View is what the connection is offered now. Its only side effect is to have a server listed whose tools are unknown.
func (a *Attachment) View() *gateway.View {
	if view := a.view.Load(); view != nil {
		select {
		case <-view.Changed:
		default:
			return view
		}
	}
	view := &gateway.View{Single: a.filter.only != "", Search: a.request.Search, Changed: a.outdated.Changed()}
	s := a.session.Load()
	var offered []*resolve.Server
	var project *registry.EffectiveConfig
	var progress greeting
	clients := map[*resolve.Server]string{}
	a.hub.read(func() {
		project, progress = s.project.Load().config, a.greeting
		for _, server := range s.usable() {
			if a.filter.includes(server.Entry) {
				offered, clients[server] = append(offered, server), clientOf(s.agentOf(server))
			}
		}
	})
	for _, server := range offered {
		if switchedOff := server.Denied == api.StateDisabled || errors.Is(server.Err, config.ErrSelf); server.InEffect && (view.Single || !switchedOff) {
			// The answer to a greeting for one server is that server's own, so it cannot wait for the agent's roots.
			mayList := progress == settled || progress == introduced && (view.Single || server.Key.User)
			view.Servers = append(view.Servers, a.viewOf(s, server, clients[server], mayList))
		}
	}
	if view.Single && len(view.Servers) == 0 {
		view.Servers = []gateway.Server{absent(project, a.filter.only)}
	}
	view.Session, view.Notes = s.id, a.hub.notesFor(project, offered)
	a.view.Store(view)
	return view
}

// absent stands for a server that the project lacks, or that this agent may not use. The latter just offers nothing.
func absent(project *registry.EffectiveConfig, name string) gateway.Server {
	if slices.ContainsFunc(project.Rows, func(row registry.Row) bool { return row.Entry.Name == name }) {
		return gateway.Server{Name: name, Catalog: &catalog.Catalog{}}
	}
	return gateway.Server{Name: name, Unavailable: NoSuchServer(name)}
}

func (a *Attachment) viewOf(s *session, server *resolve.Server, client string, mayList bool) gateway.Server {
	h := a.hub
	view := gateway.Server{
		Name: server.Name(), Launch: server.EntryID(), Subfolder: server.Subfolder,
		Lazy: server.Lazy(), Stateless: server.Stateless, Timeout: server.Entry.Timeout,
	}
	if server.Err != nil {
		view.Unavailable = h.Starter.Refusal(server, server.Err)
		return view
	}
	if view.Timeout == 0 && a.request.Agent != "" {
		view.Timeout = gateway.NoTimeout // a wired agent keeps the limit that it had
	}
	if mayList && !server.Lazy() && (h.Resolver.Catalog(server, client) == nil || h.Resolver.CatalogAged(server) && !a.borrowed) {
		_, before := a.probed.Swap(server.Key, true)
		view.Pending = h.Pool.Probe(s.id, server.Name(), !before)
		if phase := h.Pool.Inspect(server.Key).Phase; view.Pending && !before && phase != pool.Starting && phase != pool.Failed {
			a.probed.Delete(server.Key) // another session's run is under way, whose agent may be offered other tools
		}
	}
	info := h.Pool.Inspect(server.Key)
	view.Catalog = h.Resolver.Catalog(server, client) // a start may have ended since the first look
	switch info.Phase {
	case pool.Running:
		view.Conn, view.Catalog = info.Process.Conn, info.Process.Catalog()
	case pool.Failed:
		view.Unavailable = h.Starter.Refusal(server, info.Err)
	}
	view.Pending = view.Pending && view.Catalog == nil
	view.Withheld = h.Policy.Withheld(PolicyName(server, a.ruledAs()), view.Catalog, h.WithholdsChanged(server))
	return view
}

// ruledAs is the agent whose rules hold for the connection.
func (a *Attachment) ruledAs() string {
	if a.borrowed {
		return ""
	}
	return a.session.Load().agentName()
}

// WithholdsChanged reports whether every changed tool of a server waits for the user's review.
func (h *Hub) WithholdsChanged(s *resolve.Server) bool {
	return !s.Hosted() && h.Registry.Settings().WithholdChangedTools
}

// notesFor tells the model what only its user can mend.
func (h *Hub) notesFor(project *registry.EffectiveConfig, servers []*resolve.Server) (notes []string) {
	blocked, displaced := h.Resolver.Trust(servers)
	if len(blocked) > 0 {
		notes = append(notes, fmt.Sprintf("%d of this project's servers: blocked until the user approves.", len(blocked)))
	}
	if displaced {
		notes = append(notes, "This project is not trusted, so the user's own servers cannot use its folder.")
	}
	if len(notes) > 0 {
		notes = []string{fmt.Sprintf("%s Only the user can change that, with `mcpool trust` in %s or in the mcpool window.",
			strings.Join(notes, " "), environ.ShellQuote(project.Root))}
	}
	for _, problem := range project.Problems {
		if problem.Server == "" && !problem.Warning {
			notes = append(notes, fmt.Sprintf("%s cannot be read, so servers may be missing; `mcpool doctor` says why.", environ.ShellQuote(problem.File)))
		}
	}
	return notes
}

// outdate has the connections that are offered a server, and all watchers, look again.
func (h *Hub) outdate(key pool.Key) {
	h.write(func() {
		for _, p := range h.projects {
			if !key.User && p.root != key.Project {
				continue
			}
			for _, s := range p.sessions {
				for _, a := range s.attachments {
					if a.filter.only == "" || a.filter.only == key.Server {
						a.outdated.Raise()
					}
				}
			}
		}
	})
}

// RulesChanged has all connections and watchers look again.
func (h *Hub) RulesChanged() {
	h.write(func() {
		for _, s := range h.sessions {
			s.outdateViews()
		}
	})
}
