// Package registry knows which servers each project may use: its config files in layers, their last good content, trust
// and the user's switches. It keeps that current as the files change, and tells its subscriber which project changed.
//
// Files are read outside every lock, so a folder that hangs delays only those who ask about that project.
package registry

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/trust"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
)

// Registry is the config of all projects. It is safe for concurrent use.
type Registry struct {
	dirs     state.Dirs
	trust    *trust.Store
	switches *switchStore
	masker   *redact.Masker
	watcher  *watcher
	read     readFile

	global     atomic.Pointer[globalFiles]
	subscriber atomic.Pointer[func(root string)]
	// noProject is always watched. Its watch covers the global files.
	noProject *project

	// mu guards watched and each project's count of users.
	mu      sync.Mutex
	watched map[string]*project
}

type readFile func(path string, limit int64) ([]byte, error)

// Open reads the global files and watches them. State that cannot be read becomes a problem in every effective config.
func Open(dirs state.Dirs) *Registry { return open(dirs, userfile.Read) }

func open(dirs state.Dirs, read readFile) *Registry {
	r := &Registry{
		dirs: dirs, trust: trust.Open(dirs), switches: openSwitches(dirs), masker: redact.NewMasker(),
		watcher: newWatcher(dirs.User), read: read,
	}
	r.global.Store(&globalFiles{})
	r.noProject = r.newProject("")
	r.noProject.users, r.watched = 1, map[string]*project{"": r.noProject}
	r.Refresh("")
	go r.noProject.run()
	return r
}

// Close stops the watching.
func (r *Registry) Close() error {
	for _, p := range r.allWatched() {
		p.watch.stop()
	}
	return r.watcher.close()
}

// Subscribe names the one function that hears of changes. It gets the root of each watched project whose effective config is new,
// and "" for the effective config of no project. Calls for one root never overlap. It must not call Refresh, nor anything that
// changes the config.
func (r *Registry) Subscribe(apply func(root string)) { r.subscriber.Store(&apply) }

// Watch keeps a project in memory, with its last good entries, and follows its files until release is called.
func (r *Registry) Watch(root string) (release func()) {
	r.mu.Lock()
	p := r.watched[root]
	if p == nil {
		p = r.newProject(root)
		r.watched[root] = p
		go p.run()
	}
	p.users++
	r.mu.Unlock()
	p.current()

	return sync.OnceFunc(func() {
		r.mu.Lock()
		p.users--
		last := p.users == 0
		if last {
			delete(r.watched, root)
		}
		r.mu.Unlock()
		if last {
			p.watch.stop()
		}
	})
}

func (r *Registry) find(root string) *project {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.watched[root]
}

func (r *Registry) allWatched() []*project {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.watched))
}

// Refresh reads the global files and one project's again, ahead of the file watch. It returns once the subscriber has
// heard of any change to that project. It is cheap where nothing has changed.
func (r *Registry) Refresh(root string) {
	if r.rereadGlobal() {
		r.recombineAll()
	}
	if p := r.find(root); p != nil {
		p.reread()
		p.deliver()
	}
}

// Reload is Refresh for every watched project, one after the other.
func (r *Registry) Reload() {
	for _, p := range r.allWatched() {
		r.Refresh(p.root)
	}
}

// applyState spreads a change of trust or of the switches, which was made for the project at root.
func (r *Registry) applyState(root string) {
	r.recombineAll()
	r.Refresh(root)
}

func (r *Registry) recombineAll() {
	for _, p := range r.allWatched() {
		p.recombine()
	}
}

// Effective returns a project's servers. For a watched project it reads no file, and is the same pointer until something
// changes. Any other project is read afresh.
func (r *Registry) Effective(root string) *EffectiveConfig {
	if p := r.find(root); p != nil {
		return p.current()
	}
	return r.combine(r.readProject(root, &projectFiles{}, nil))
}

// Settings returns what config.toml says.
func (r *Registry) Settings() config.Settings { return r.global.Load().settings.Settings }

// Masker knows the secrets of every approved entry that has been read, and of every launch that has been worked out.
func (r *Registry) Masker() *redact.Masker { return r.masker }

// PrivateProjects lists the projects that have private servers.
func (r *Registry) PrivateProjects() []string {
	parts := r.global.Load().own().good.Projects
	return slices.DeleteFunc(slices.Sorted(maps.Keys(parts)), func(root string) bool { return len(parts[root].Entries) == 0 })
}
