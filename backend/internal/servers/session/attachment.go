package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/mcp/upstream"
	"mcpool/backend/internal/platform/notify"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
)

// filter is the part of a session's servers that one connection is given.
type filter struct {
	only   string
	except []string
}

func (f filter) everything() bool { return f.only == "" && len(f.except) == 0 }

func (f filter) includes(entry *config.Entry) bool {
	return (f.only == "" || f.only == entry.Name) && !entry.Among(f.except)
}

func (f filter) overlaps(other filter) bool {
	if f.only != "" && other.only != "" {
		return f.only == other.only
	}
	return !slices.Contains(f.except, other.only) && !slices.Contains(other.except, f.only)
}

// Attachment is one connection to a session, and the gateway's Backend.
type Attachment struct {
	hub     *Hub
	request opening
	filter  filter
	// borrowed marks the user's own command, which takes no lease from an agent.
	borrowed     bool
	followsRoots bool
	done         chan struct{}

	moving  sync.Mutex // keeps Close apart from a move; taken before a project's lock
	session atomic.Pointer[session]

	caller   *resolve.Caller // nil in a session that it has only joined
	greeting greeting
	agent    upstream.Agent

	outdated notify.Signal
	view     atomic.Pointer[gateway.View]
	probed   sync.Map // the pool.Keys that it has asked to have listed
}

// Attach opens or rejoins a session. Nothing starts before the agent has greeted the pool.
func (h *Hub) Attach(request api.ConnectRequest) (*Attachment, error) {
	o, err := h.check(request)
	if err != nil {
		return nil, err
	}
	return h.attach(o, o.callerIn)
}

// Borrow attaches the user's own command to one server: in the session named, else in one that ends with the command.
// A server that each session has for itself ends with that too, unless it is to outlast it.
func (h *Hub) Borrow(server *resolve.Server, sessionID string, outlast bool) (*Attachment, error) {
	o := opening{ConnectRequest: api.ConnectRequest{Session: sessionID, Server: server.Name()}, root: server.Project, borrowed: true}
	return h.attach(o, func(s *session) *resolve.Caller {
		caller := *server.Caller
		if caller.Session = s.id; outlast {
			caller.Session = ""
		}
		s.agent.Store(new(resolve.NoSession))
		return &caller
	})
}

func (h *Hub) attach(o opening, callerIn func(*session) *resolve.Caller) (*Attachment, error) {
	a := &Attachment{hub: h, request: o, filter: o.filter(), borrowed: o.borrowed, done: make(chan struct{})}
	if a.borrowed {
		a.greeting = settled
	}
	var arrived []*resolve.Server
	err := h.open(o, func(s *session, isNew bool) {
		if a.followsRoots = o.FollowRoots && (isNew || o.Session == ""); o.Session == "" {
			a.caller = callerIn(s)
		}
		h.join(s, a)
		arrived = s.servers
	})
	if err != nil {
		return nil, err
	}
	for _, server := range arrived {
		if a.filter.includes(server.Entry) && h.hasOlderCode(server) {
			h.resolveAgain(server)
		}
	}
	return a, nil
}

// join adds a connection to a session. The caller holds the project's lock.
func (h *Hub) join(s *session, a *Attachment) {
	again := none
	if !s.hasAgent() && !a.borrowed {
		again = all // the code may have changed while a named session waited
	}
	h.write(func() { s.attachments = append(slices.Clip(s.attachments), a) })
	if a.request.Agent != "" {
		s.agent.Store(&a.request.Agent)
	}
	h.declare(s.project.Load(), again, s)
	h.Pool.SetPinned(s.id, s.pinned)
	if !a.borrowed {
		h.Pool.SetConnected(s.id, true)
	}
	a.session.Store(s)
}

// hasOlderCode reports whether others use a shared server as it was before its code changed. They move on too where it
// keeps no state, so that there is one version and one process.
func (h *Hub) hasOlderCode(server *resolve.Server) bool {
	return server.Runnable() && server.Stateless && !server.PerSession() &&
		slices.ContainsFunc(h.Pool.Versions(server.Key), func(plan any) bool { return server.Supersedes(plan.(*resolve.Server)) })
}

// SessionID is the id of the session, also where the hub chose it.
func (a *Attachment) SessionID() string { return a.session.Load().id }

// Server returns the session's server of a name, or nil.
func (a *Attachment) Server(name string) (server *resolve.Server) {
	a.hub.read(func() { server = resolve.Named(a.session.Load().usable(), name) })
	return server
}

// Close detaches. A session without a name ends with its last connection.
func (a *Attachment) Close() {
	a.moving.Lock()
	defer a.moving.Unlock()
	a.hub.leave(a.session.Load(), a, false)
	a.view.Store(nil) // with its catalogs, since a server remembers its last callers
}

// leave takes a connection out of a session, with the servers that it brought. Those that are the session's own end at
// once, or the agent's next connection would find them, unless the connection has only moved and awaits their answers.
func (h *Hub) leave(s *session, a *Attachment, moved bool) {
	h.change(s, func(p *project) {
		var brought []string
		var own []pool.Key
		h.write(func() {
			s.attachments = without(s.attachments, a)
			s.servers = slices.DeleteFunc(slices.Clone(s.servers), func(server *resolve.Server) bool {
				gone := s.callerFor(server.Row) != server.Caller
				if gone {
					brought = append(brought, server.Name())
				}
				if gone && !moved && server.Key.Session != "" {
					own = append(own, server.Key)
				}
				return gone
			})
		})
		switch ends := !s.named && !s.hasAgent() && (!a.borrowed || len(s.attachments) == 0); {
		case ends && moved:
			h.Pool.Release(s.id)
			h.forget(s)
		case ends:
			h.remove(s)
		case len(brought) > 0:
			h.Pool.Withdraw(s.id, brought...)
			for _, key := range own {
				h.Pool.Stop(key)
			}
		case !s.hasAgent():
			h.Pool.SetConnected(s.id, false)
		}
	})
}

// Done is closed when the session has been deleted.
func (a *Attachment) Done() <-chan struct{} { return a.done }

// Introduce records the agent's name.
func (a *Attachment) Introduce(name string) {
	if a.request.Agent == "" {
		a.session.Load().agent.Store(new(clip(name)))
		a.outdated.Raise() // rules may name it
	}
	a.hub.changed.Raise()
	a.hub.Introduced(name)
}
