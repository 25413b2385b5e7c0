package registry

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"mcpool/backend/internal/config"
)

// project is a watched project. It has a goroutine of its own, so that neither its folder nor the subscriber's work for
// it can hold another project up.
type project struct {
	registry *Registry
	root     string
	users    int
	watch    *watch
	files    atomic.Pointer[projectFiles]
	// undelivered holds a token while the subscriber may not have heard of the latest effective config.
	undelivered chan struct{}

	// mu guards effective config and envFiles. No file is read under it.
	mu        sync.Mutex
	effective *EffectiveConfig
	// envFiles holds the digest of each envFile that a launch has read, as it was then.
	envFiles map[string]string

	// delivering is held while the subscriber runs for this project.
	delivering sync.Mutex
	delivered  atomic.Pointer[EffectiveConfig]
}

// projectFiles is what was read from a project's folder. It never changes.
type projectFiles struct {
	checkout config.Checkout
	sources  []source
	// nearby holds files that look like config for this project, but are not.
	nearby []source
	// gone says that the folder is no longer there.
	gone bool
	// envFiles holds the present digests of the project's envFiles.
	envFiles map[string]string
	// envEdits counts the times that one of them was found changed.
	envEdits int
}

func (r *Registry) newProject(root string) *project {
	p := &project{registry: r, root: root, watch: r.watcher.newWatch(), undelivered: make(chan struct{}, 1), envFiles: map[string]string{}}
	p.files.Store(&projectFiles{})
	return p
}

func (p *project) run() {
	for {
		select {
		case <-p.watch.stopped:
			return
		case <-p.undelivered:
			p.deliver()
		case <-p.watch.nextPoll():
			if p.watch.polledChange() {
				p.registry.Refresh(p.root)
			}
		case <-p.watch.events:
			if p.watch.settle() {
				p.registry.Refresh(p.root)
			}
		}
	}
}

func (p *project) latest() *EffectiveConfig {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.effective
}

// current reads the files only if nobody has yet.
func (p *project) current() *EffectiveConfig {
	if p.latest() == nil {
		p.reread()
	}
	return p.latest()
}

func (p *project) envFilesRead() map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.envFiles)
}

// paths lists what the project's effective config depends on.
func (p *project) paths() []string {
	r := p.registry
	paths := slices.Collect(maps.Keys(p.envFilesRead()))
	places := slices.Concat(config.ProjectPlaces(p.root), config.ProjectPlaces(p.files.Load().checkout.Main))
	if p == r.noProject {
		paths, places = append(paths, config.SettingsInputs(r.dirs)...), config.GlobalPlaces(r.dirs, r.Settings())
	}
	for _, place := range places {
		paths = append(paths, place.Path)
	}
	return paths
}

// reread watches before it reads, so that no change can fall between the two. It starts over if another reader has
// stored a result meanwhile, since that may be older or newer than its own.
func (p *project) reread() {
	for {
		earlier := p.files.Load()
		if p != p.registry.noProject { // rereadGlobal has done that. Doing it again would hide what has appeared since.
			p.watch.follow(p.paths)
		}
		files := p.registry.readProject(p.root, earlier, p.envFilesRead())
		if files.equal(earlier) {
			break
		}
		// A new checkout brings new paths to watch.
		if p.files.CompareAndSwap(earlier, files) && files.checkout == earlier.checkout {
			break
		}
	}
	p.recombine()
}

func (r *Registry) readProject(root string, earlier *projectFiles, envFiles map[string]string) *projectFiles {
	files := &projectFiles{checkout: config.FindCheckout(root), envFiles: map[string]string{}, envEdits: earlier.envEdits}
	_, err := os.Stat(root)
	files.gone = root != "" && errors.Is(err, fs.ErrNotExist)
	files.sources = r.readSources(files.checkout.Places(), earlier.sources)
	files.nearby = r.readSources(nearbyPlaces(root, r.dirs.User), earlier.nearby)
	maps.Copy(envFiles, earlier.envFiles)
	for path, before := range envFiles {
		if files.envFiles[path] = r.digest(path); files.envFiles[path] != before {
			files.envEdits++
		}
	}
	return files
}

func (f *projectFiles) equal(other *projectFiles) bool {
	return f.checkout == other.checkout && f.gone == other.gone && f.envEdits == other.envEdits && maps.Equal(f.envFiles, other.envFiles) &&
		slices.EqualFunc(f.sources, other.sources, source.equal) && slices.EqualFunc(f.nearby, other.nearby, source.equal)
}

func (r *Registry) digest(path string) string {
	text, err := r.read(path, config.MaxFileSize)
	return fmt.Sprint(sha256.Sum256(text), err)
}

// watchEnvFile has a change to the file count as a change to the project's config, from now on.
func (r *Registry) watchEnvFile(root, path string) {
	p := r.find(root)
	if p == nil || p.envFilesRead()[path] != "" {
		return
	}
	digest := r.digest(path)
	p.mu.Lock()
	if p.envFiles[path] == "" {
		p.envFiles[path] = digest
	}
	p.mu.Unlock()
	p.watch.raise()
}

// recombine works the effective config out from the latest of everything. It reads no file.
func (p *project) recombine() {
	p.mu.Lock()
	defer p.mu.Unlock()
	files := p.files.Load()
	if files.checkout.Root != p.root {
		return // not read yet
	}
	effective := p.registry.combine(files)
	if p.effective == nil {
		p.effective = effective
		p.delivered.Store(effective)
	} else if !p.effective.equal(effective) {
		p.effective = effective
		signal(p.undelivered)
	}
}

func (p *project) deliver() {
	p.delivering.Lock()
	defer p.delivering.Unlock()
	effective, apply := p.latest(), p.registry.subscriber.Load()
	if p.delivered.Swap(effective) != effective && apply != nil {
		(*apply)(p.root)
	}
}

func signal(token chan struct{}) {
	select {
	case token <- struct{}{}:
	default:
	}
}
