// Package session knows who is connected. Sessions declare the servers that they need, as their project's config has
// them, and the pool runs processes to match.
//
// Each project has a lock for its changes, which read files and the keychain, so a folder that hangs delays nobody
// else. Hub.mu is held only to read or write fields: never over I/O, and never over a call into the pool.
package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/notify"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/history"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/policy"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
)

// Parts are what a Hub is built on.
type Parts struct {
	Dirs     state.Dirs
	Registry *registry.Registry
	Resolver *resolve.Resolver
	Starter  *launch.Starter
	Policy   *policy.Policy
	History  *history.Log
	// Introduced is told each agent's name as it connects.
	Introduced func(agent string)
}

// Hub holds all sessions and the projects that they have opened.
type Hub struct {
	Parts
	Pool *pool.Pool[*launch.Process]

	changed notify.Signal
	notes   chan func() // writes to the servers' logs, in order
	sweep   *time.Timer
	saving  sync.Mutex // orders the writes of sessions.json

	// mu guards the fields below, and those of every project, session and attachment. Their writers hold the project's
	// lock too, so either is enough for reading.
	mu       sync.Mutex
	projects map[string]*project
	sessions map[string]*session
	stopping bool
	// awaited holds the pins of sessions that have yet to come back to this daemon.
	awaited  []storedSession
	storeErr error
}

// New returns a hub that knows the named sessions of earlier daemons, and has started nothing. It ends with ctx.
func New(ctx context.Context, parts Parts) *Hub {
	h := &Hub{Parts: parts, notes: make(chan func(), maxNotes), projects: map[string]*project{}, sessions: map[string]*session{}}
	h.Pool = pool.New[*launch.Process](poolPolicy(parts.Registry.Settings()), h.onEvent)
	h.sweep = time.AfterFunc(sweepAfter, h.releaseUnused)
	parts.Starter.Outdated = h.Refresh
	go h.writeNotes(ctx)
	parts.Registry.Subscribe(h.configChanged)
	h.restore()
	return h
}

func poolPolicy(settings config.Settings) pool.Policy {
	return pool.Policy{SessionIdle: settings.SessionIdleTTL, ProjectIdle: settings.ProjectIdleTTL, MaxProjects: settings.MaxProjects}
}

// Changed is closed at the next change of a session, a project or an instance's phase.
func (h *Hub) Changed() <-chan struct{} { return h.changed.Changed() }

// Wake has all watchers look again, for a change that the hub does not see.
func (h *Hub) Wake() { h.changed.Raise() }

// Drain refuses new sessions and calls, and waits for the accepted calls until ctx is done.
func (h *Hub) Drain(ctx context.Context) {
	h.write(func() { h.stopping = true })
	h.Pool.Drain(ctx)
}

// Close ends every server, and returns when they are gone.
func (h *Hub) Close() {
	h.write(func() { h.stopping = true })
	h.sweep.Stop()
	h.Pool.Close()
}

func (h *Hub) write(change func()) {
	h.read(change)
	h.changed.Raise()
}

func (h *Hub) read(look func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	look()
}

func (h *Hub) session(id string) (s *session) {
	h.read(func() { s = h.sessions[id] })
	return s
}

func (h *Hub) project(root string) (p *project) {
	h.read(func() { p = h.projects[root] })
	return p
}

func (h *Hub) allProjects() (all []*project) {
	h.read(func() { all = slices.Collect(maps.Values(h.projects)) })
	slices.SortFunc(all, func(a, b *project) int { return a.opened.Compare(b.opened) })
	return all
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(other T) bool { return other == item })
}
