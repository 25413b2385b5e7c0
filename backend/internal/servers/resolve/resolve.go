package resolve

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/known"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/keychain"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/pool"
)

// Resolver resolves entries, and keeps what running them has shown. It is safe for concurrent use.
type Resolver struct {
	dirs     state.Dirs
	login    *environ.Login
	keychain *keychain.Store
	catalogs *catalog.Store
	facts    *facts
	// launchers holds a launcher.Cache for each folder that has one.
	launchers sync.Map
}

// New returns a resolver that knows what earlier daemons learnt.
func New(dirs state.Dirs, login *environ.Login, keychain *keychain.Store) *Resolver {
	r := &Resolver{dirs: dirs, login: login, keychain: keychain, catalogs: catalog.OpenStore(dirs.StatePath("catalog")), facts: openFacts(dirs)}
	// What a server left in its empty folder must not be there for a later one to run.
	_ = os.RemoveAll(dirs.StatePath("empty"))
	return r
}

// emptyDir is where one server runs that must not see a project. No other server or project gets the same.
func (r *Resolver) emptyDir(project, server string) string {
	return r.dirs.StatePath("empty", state.Digest(project, server))
}

// MakeDir creates the server's working folder, if that is one of the pool's empty ones.
func (r *Resolver) MakeDir(s *Server) error {
	if !r.inEmptyDir(s) {
		return nil
	}
	return os.MkdirAll(s.Launch.Dir, 0o700)
}

func (r *Resolver) inEmptyDir(s *Server) bool {
	return filepath.Dir(s.Launch.Dir) == r.dirs.StatePath("empty")
}

// For resolves one project's rows for one caller.
type For struct {
	resolver *Resolver
	project  *registry.EffectiveConfig
	caller   *Caller
	env      environments
}

// For waits for the login environment, if that is still being read.
func (r *Resolver) For(project *registry.EffectiveConfig, caller *Caller) For {
	return For{r, project, caller, newEnvironments(r.login.Env(), caller.Env)}
}

// Resolve may read files and the keychain.
func (f For) Resolve(row registry.Row) *Server {
	s := &Server{Row: row, Project: f.project.Root, Main: f.project.Context().MainCheckout, Caller: f.caller, Limit: row.Entry.Limit}
	s.Err = f.resolver.plan(s, f.project, f.env)
	if s.Key.Owner, s.Key.Server = ownerOf(s), s.Name(); s.Err != nil {
		s.Launch = nil
		return s
	}
	f.resolver.confine(s)
	return s.stamped(f.resolver.stampOf(s))
}

func ownerOf(s *Server) pool.Owner {
	switch {
	case s.Sharing.AcrossProjects:
		return pool.Owner{User: true}
	case s.PerSession():
		return pool.Owner{Project: s.Project, Session: s.Caller.Session}
	}
	return pool.Owner{Project: s.Project}
}

// hostMark keeps an editor's server apart from the entry that it hides.
func (s *Server) hostMark() string {
	if s.Hosted() {
		return "host:"
	}
	return ""
}

// plan is the only source of a Launch, so nothing that is disabled or blocked can run.
func (r *Resolver) plan(s *Server, project *registry.EffectiveConfig, env environments) (err error) {
	entry := s.Entry
	evidence := Evidence{AcrossProjects: entry.AcrossProjects, Agent: s.Caller.Agent}
	if entry.ScopeSet {
		evidence.Scope = entry.Scope
	}
	if s.Sharing = Decide(evidence); s.Denied != "" {
		return ErrDenied
	}
	where := r.contextOf(s, project, env.whole, NoSession)
	if s.Launch, err = entry.Expand(where); err != nil {
		return err
	}

	var reads func(string) bool
	traits, isKnown := known.Find(s.Launch.Command, s.Launch.Args, s.Launch.URL)
	if isKnown {
		s.Known, evidence.Known, evidence.Stateful, reads = true, true, traits.Stateful, traits.Reads
		evidence.UsesFolder = entry.NamesFolder() || traits.UsesFolder(slices.Concat(env.whole, s.Launch.Env))
		if traits.Serial {
			s.Limit = 1
		}
	}
	evidence.SeveralRoots = s.Caller.SeveralRoots && s.Launch.Root != ""
	s.entryID = s.idOf(s.Project, s.Launch)
	s.signs = r.signsOf(s)
	evidence.StateTool, evidence.ReadOnly, evidence.StrayQuestion = s.signs.stateTool, s.signs.readOnly, s.signs.strayQuestion

	var portable *config.Launch
	if evidence.Portable = entry.Source == config.SourceGlobal; Decide(evidence).AcrossProjects {
		portable = r.portable(s, where)
	}
	if evidence.Portable = portable != nil; evidence.Portable { // what it has done across projects counts in each
		evidence.StrayQuestion = evidence.StrayQuestion || r.facts.get(s.idOf("", portable)).StrayQuestion
	}
	if s.Sharing = Decide(evidence); s.Sharing.AcrossProjects {
		s.Launch, s.entryID = portable, s.idOf("", portable)
		s.signs = r.signsOf(s)
	}
	s.Stateless = isKnown && !traits.Stateful || !isKnown && s.signs.readOnly && s.signs.stateTool == ""
	s.inherited, s.compared = env.choose(s, reads)
	// One process stays one where the user chose that, where no folder matters, or where its calls must not overlap.
	mustBeOne := s.Sharing.Why == api.WhyChosen || s.Sharing.AcrossProjects || isKnown && traits.Serial
	if entry.Source == config.SourceGlobal && !followsManuals(s.Caller.Agent) && (s.PerSession() || !mustBeOne) {
		if err := s.enterSubfolder(where); err != nil {
			return err
		}
	}
	s.launchID = state.Digest(append([]string{s.entryID}, s.compared...)...)

	// An entry that spells out its session's id is still one revision, with one catalog, for all sessions.
	if s.PerSession() && s.Caller.Session != "" && bytes.Contains(entry.JSON, []byte(sessionVariable)) {
		s.Launch, err = entry.Expand(r.contextOf(s, project, env.whole, s.Caller.Session))
	}
	return err
}

// enterSubfolder moves the server to where its agent would have started it. To the pool that is one more variable that differs.
func (s *Server) enterSubfolder(where config.Context) error {
	if where.Subfolder, _ = filepath.EvalSymlinks(s.Caller.Dir); where.Subfolder == s.Project || s.Launch.Transport != config.TransportStdio {
		return nil
	}
	moved, err := s.Entry.Expand(where)
	if err == nil && moved.Fingerprint() != s.Launch.Fingerprint() {
		s.Launch, s.Subfolder, s.compared = moved, where.Subfolder, append(slices.Clip(s.compared), "PWD="+where.Subfolder)
	}
	return err
}

func (s *Server) idOf(project string, launch *config.Launch) string {
	return state.Digest(project, s.Name(), s.hostMark()+launch.Fingerprint())
}

func (r *Resolver) contextOf(s *Server, project *registry.EffectiveConfig, env []string, session string) config.Context {
	where := project.Context()
	where.SessionDir, where.EmptyDir = cmp.Or(s.Caller.Dir, project.Root, r.dirs.User), r.emptyDir(project.Root, s.Name())
	where.Env, where.Login, where.Secret, where.Subfolder = env, r.login.Env(), r.secret, s.Subfolder
	if s.Entry.Scope == config.ScopeSession {
		where.Env = append(slices.Clip(env), sessionVariable+"="+session)
	}
	return where
}

// portable returns the entry's launch outside any project, or nil if that would be another server.
func (r *Resolver) portable(s *Server, where config.Context) *config.Launch {
	here := s.Launch
	anywhere, err := s.Entry.Expand(where.Anywhere())
	if err != nil || anywhere.Command != here.Command || anywhere.URL != here.URL || !slices.Equal(anywhere.Args, here.Args) ||
		!slices.Equal(anywhere.Env, here.Env) || !maps.Equal(anywhere.Headers, here.Headers) || !reflect.DeepEqual(anywhere.Sandbox, here.Sandbox) {
		return nil
	}
	if anywhere.Dir == r.dirs.User && here.Dir != r.dirs.User || !s.Entry.NamesFolder() && anywhere.Transport == config.TransportStdio {
		anywhere.Dir = r.emptyDir("", s.Name())
	}
	return anywhere
}

func (r *Resolver) secret(file, server, id string) (string, error) {
	value, err := r.keychain.Secret(context.Background(), file, server, id)
	if errors.Is(err, keychain.ErrNotFound) {
		return "", config.ErrNoSecret
	}
	return value, err
}

// Trust says what a project's lack of trust holds back: the entries that await approval, and whether some server runs in
// an empty folder where it would use the project's.
func (r *Resolver) Trust(servers []*Server) (blocked []string, displaced bool) {
	for _, s := range servers {
		if s.Denied == api.StateBlocked {
			blocked = append(blocked, s.Name())
		}
		displaced = displaced || errors.Is(s.Err, config.ErrNeedsTrust) || r.Displaced(s)
	}
	return blocked, displaced
}

// Displaced reports whether a server runs in an empty folder only because its project is not trusted.
func (r *Resolver) Displaced(s *Server) bool {
	return s.Runnable() && !s.Sharing.AcrossProjects && r.inEmptyDir(s)
}
