package launcher

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"mcpool/backend/internal/platform/state"
)

// maxReports is how many folders and environments one package is remembered for.
const maxReports = 100

// pkg is one package as entries write it, for all projects.
type pkg struct {
	file state.File[knowledge]
	// busy is held while the launcher may run: two at once would install into one folder.
	busy  chan struct{}
	known atomic.Pointer[knowledge]
}

// knowledge never changes once it is stored.
type knowledge struct {
	// Checked is the day on which the registry was last asked, and Version what it gave.
	Checked string `json:"checked,omitempty"`
	Version string `json:"version,omitempty"`
	// Reports has the newest first.
	Reports []*report `json:"reports"`
}

func (c *Cache) pkg(l *line) *pkg {
	id := state.Digest(append([]string{l.kind}, l.packages...)...)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.packages[id] == nil {
		c.packages[id] = &pkg{file: state.File[knowledge]{Path: c.dirs.StatePath("launchers", id+".json"), Version: 1}, busy: make(chan struct{}, 1)}
	}
	return c.packages[id]
}

func (p *pkg) lock(ctx context.Context) error {
	select {
	case p.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pkg) unlock() { <-p.busy }

func (p *pkg) load() *knowledge {
	if p.known.Load() == nil {
		known, _ := p.file.LoadOrReset() // all of it is learnt again
		known.Reports = slices.DeleteFunc(known.Reports, func(r *report) bool { return r == nil })
		p.known.CompareAndSwap(nil, &known)
	}
	return p.known.Load()
}

func (k *knowledge) find(l *line) *report {
	key := l.key()
	if i := slices.IndexFunc(k.Reports, func(r *report) bool { return r.Key == key }); i >= 0 {
		return k.Reports[i]
	}
	return nil
}

// keep stores a report, if there is one, and returns it. The caller holds the lock.
func (p *pkg) keep(run Runner, r *report, checked bool) *report {
	if r == nil {
		return nil
	}
	known := *p.load()
	moved := checked && !r.Local && known.Version != r.Version
	if checked && !r.Local {
		known.Checked, known.Version = today(), r.Version
	}
	others := slices.DeleteFunc(slices.Clone(known.Reports), func(other *report) bool {
		return other.Key == r.Key || moved && !other.Local
	})
	known.Reports = append([]*report{r}, others[:min(len(others), maxReports-1)]...)
	p.known.Store(&known)

	stored := known
	stored.Reports = slices.DeleteFunc(slices.Clone(known.Reports), func(r *report) bool {
		text := strings.Join(r.Set, "\n")
		return run.Masker.Mask(text) != text
	})
	_ = p.file.Save(stored) // without it, the next daemon asks the launcher again
	return r
}
