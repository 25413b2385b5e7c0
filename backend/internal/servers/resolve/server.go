// Package resolve turns a config entry into a plan for one caller: what runs, with which environment, and who may share
// the process.
package resolve

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/sandbox"
)

const defaultStartTimeout = 120 * time.Second

// ErrDenied is the error of a server that is disabled or blocked.
var ErrDenied = errors.New("denied")

// Caller is whoever asks for a server. It never changes.
type Caller struct {
	Dir string
	Env []string
	// Session is empty for the window and for commands that only start a server.
	Session string
	// Agent is the id that a wired agent connects with.
	Agent string
	// SeveralRoots says that the agent works in more folders than its project, of which a shared server is not told.
	SeveralRoots bool
}

// Server is one entry as one caller would run it. It never changes.
type Server struct {
	registry.Row
	Project string
	// Main is the project's twin outside its git worktree.
	Main string
	// Subfolder is where it works, if that is below the project's root.
	Subfolder string
	Caller    *Caller
	Sharing   Sharing
	// Key has a revision unless Err is set.
	Key pool.Key
	// Err says why the server cannot run. Launch is then nil.
	Err    error
	Launch *config.Launch
	// Sandbox is nil for a server that is not confined.
	Sandbox *sandbox.Server
	// Unsaved marks an entry that is only being tried.
	Unsaved bool
	// Limit is how many calls it takes at once.
	Limit int
	// Known says that the table of known servers has it.
	Known bool
	// Stateless says that it keeps nothing in memory that a later call depends on.
	Stateless bool

	inherited []string // the environment below the entry's own
	compared  []string // the part of it that tells processes apart
	signs     signs    // what its tools showed when it was resolved
	protected string   // the sandbox's stamp
	// Each id adds to the one before: the entry as it expands, the environment, and the code and folder on disk.
	entryID, launchID string
	stamp             stamp
}

// Name is the entry's.
func (s *Server) Name() string { return s.Entry.Name }

// EntryID changes whenever the entry expands to something else.
func (s *Server) EntryID() string { return s.entryID }

// PerSession reports whether each session has a process of its own.
func (s *Server) PerSession() bool { return s.Sharing.Scope == config.ScopeSession }

// Hosted reports whether an editor brought the entry, for one session.
func (s *Server) Hosted() bool { return s.Entry.Source == config.SourceHost }

// HostSession is the session whose editor brought the entry, or empty.
func (s *Server) HostSession() string {
	if s.Hosted() {
		return s.Caller.Session
	}
	return ""
}

// Is reports whether the server comes from this entry, or from an earlier version of it.
func (s *Server) Is(entry *config.Entry) bool {
	return s.Name() == entry.Name && s.Entry.Source == entry.Source && s.Entry.File == entry.File
}

// Lazy reports whether the server's tools stay unknown until someone asks for it.
func (s *Server) Lazy() bool { return s.Entry.Startup == config.StartupLazy }

// Eager reports whether the server starts with its session.
func (s *Server) Eager() bool { return s.Entry.Startup == config.StartupEager }

// StartTimeout is how long a start may take.
func (s *Server) StartTimeout() time.Duration {
	return cmp.Or(s.Entry.StartTimeout, defaultStartTimeout)
}

// Runnable reports whether the server answers to its name and may start.
func (s *Server) Runnable() bool { return s.InEffect && s.Err == nil }

// Named returns the server that answers to a name, or nil.
func Named(servers []*Server, name string) *Server {
	if i := slices.IndexFunc(servers, func(s *Server) bool { return s.InEffect && s.Name() == name }); i >= 0 {
		return servers[i]
	}
	return nil
}
