package session

import (
	"context"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/upstream"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/policy"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/message"
)

const (
	maxNotes = 1024
	// sweepAfter spares an agent that comes straight back the reading of its catalogs.
	sweepAfter = 10 * time.Second
)

// start runs a server for the pool. What it shows of itself may change who shares it. The pool then hands the waiting
// calls to the right instance, so none reaches a process on a wrong guess.
func (h *Hub) start(ctx context.Context, s *resolve.Server) (*launch.Process, error) {
	var agent upstream.Agent
	h.read(func() { agent = h.sessions[s.Key.Session].agentOf(s) })
	return h.Starter.Start(ctx, s, agent, launch.Hooks{
		Installed: func() {
			if h.Resolver.Outdated(s) {
				h.resolveAgain(s)
			}
		},
		Catalog: func(p *launch.Process, offered *catalog.Catalog) {
			// What a session's own server comes to offer through that session's calls is nobody else's business.
			if !s.PerSession() || !p.Called.Load() {
				h.learn(s, h.Resolver.Remember(s, clientOf(agent), offered))
			}
			h.noteFailure(s, h.Policy.AcceptFirst(PolicyName(s, ""), offered, h.Registry.Masker()))
			h.outdate(s.Key)
		},
		StrayQuestion: func() { go func() { h.learn(s, h.Resolver.NoteStrayQuestion(s)) }() },
		Use:           func(use upstream.Use) { h.Pool.SetUse(s.Key, pool.Use(use)) },
	})
}

func (h *Hub) learn(s *resolve.Server, saving error) {
	if h.noteFailure(s, saving); h.Resolver.HasNewSigns(s) {
		h.resolveAgain(s)
	}
}

func (h *Hub) noteFailure(s *resolve.Server, saving error) {
	if saving != nil {
		h.note(s, message.New("servers.cannot-save-tools", "cause", saving))
	}
}

// agentOf returns whom a server is told of. That is nobody for a shared one. The caller holds mu.
func (s *session) agentOf(server *resolve.Server) (agent upstream.Agent) {
	if s == nil || server.Key.Session == "" {
		return agent
	}
	if a := s.agentFor(server); a != nil {
		agent = a.agent
	}
	if s.hostRoots != nil {
		agent.Roots = s.hostRoots
	}
	return agent
}

func clientOf(agent upstream.Agent) string {
	if agent.Capabilities == nil {
		return ""
	}
	return agent.Key()
}

// PolicyName is a server as rules name it.
func PolicyName(s *resolve.Server, agent string) policy.Server {
	name := policy.Server{Project: s.Project, Main: s.Main, File: s.Entry.File, Name: s.Name(), Agent: agent}
	if s.Hosted() {
		name.File = ""
	}
	return name
}

func (h *Hub) onEvent(event pool.Event) {
	defer h.outdate(event.Key)
	s := event.Plan.(*resolve.Server)
	kind, reason := launch.StopReason(event.Kind)
	if event.Err != nil {
		reason = message.New("common.about", "subject", reason, "cause", launch.Summary(event.Err))
	} else if p := h.Pool.Inspect(event.Key).Process; event.Kind == pool.Started && p != nil {
		kind, reason = api.ActivityStarted, message.New("servers.connected", "protocol", p.Conn.Protocol())
		if p.PID() != 0 {
			reason = message.New("servers.started", "pid", p.PID(), "protocol", p.Conn.Protocol())
		}
	}
	if kind != "" {
		h.History.Note(api.Activity{Kind: kind, Project: event.Key.Project, Server: s.Name(), Session: s.SessionName(), Reason: reason})
		h.note(s, reason)
	}
}

// note drops its words rather than wait for a disk that is far behind.
func (h *Hub) note(s *resolve.Server, words message.Message) {
	log, release := h.Starter.Logs.Open(launch.LogName(s))
	select {
	case h.notes <- func() { log.NoteEvent(s.SessionName(), words); release() }:
	default:
		release()
	}
}

func (h *Hub) writeNotes(ctx context.Context) {
	for {
		select {
		case write := <-h.notes:
			write()
		case <-ctx.Done():
			return
		}
	}
}

// releaseUnused frees the memory of what no session needs. Catalogs and accepted tools stay on disk.
func (h *Hub) releaseUnused() {
	h.closeDormant()
	needed := map[*resolve.Server]string{}
	h.read(func() {
		for _, s := range h.sessions {
			for _, server := range s.usable() {
				needed[server] = clientOf(s.agentOf(server))
			}
		}
	})
	h.Resolver.Release(needed)
	h.Policy.Release()
}
