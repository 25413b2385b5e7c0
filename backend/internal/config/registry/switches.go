package registry

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// switchStore keeps the user's enable and disable, which override the files. Readers never wait for a write.
type switchStore struct {
	file    state.File[[]override]
	writing sync.Mutex
	current atomic.Pointer[switches]
}

type switches struct {
	overrides []override
	// unknown says that the file cannot be read. Any server may have been switched off, so all are.
	unknown bool
	// err says why the file does not hold these switches.
	err error
}

type override struct {
	// Project is empty for a switch that holds in every project without one of its own.
	Project string `json:"project"`
	File    string `json:"file"`
	Name    string `json:"name"`
	On      bool   `json:"on"`
}

func (o override) about(entry *config.Entry) bool {
	return o.File == entry.SecretFile() && o.Name == entry.Name
}

func openSwitches(dirs state.Dirs) *switchStore {
	s := &switchStore{file: state.File[[]override]{Path: dirs.StatePath("switches.json"), Version: 1}}
	s.current.Store(s.load())
	return s
}

func (s *switchStore) load() *switches {
	overrides, err := s.file.Load()
	if errors.Is(err, state.ErrDamaged) {
		err = message.Error("config.switches-lost", "cause", err)
	}
	return &switches{overrides, err != nil, err}
}

// retry reports whether a file that could not be read now can, as after the user has deleted it.
func (s *switchStore) retry() bool {
	now := s.current.Load()
	if !now.unknown {
		return false
	}
	next := s.load()
	return !next.unknown && s.current.CompareAndSwap(now, next)
}

// lookUp reports whether an entry is on in a project, and whether that is by a switch rather than by its file.
// A worktree has the main checkout's switches below its own.
func (s *switches) lookUp(root, main string, entry *config.Entry) (on, set bool) {
	twin := entry.SecretFile()
	if below, inRoot := strings.CutPrefix(twin, root); inRoot && entry.Source == config.SourceProject {
		twin = main + below
	}
	for _, place := range [][2]string{{root, entry.SecretFile()}, {main, twin}, {"", entry.SecretFile()}} {
		if i := slices.IndexFunc(s.overrides, func(o override) bool { return place == [2]string{o.Project, o.File} && o.Name == entry.Name }); i >= 0 {
			return s.overrides[i].On, true
		}
	}
	return entry.Enabled && !s.unknown, s.unknown
}

// SetEnabled overrides an entry's file, for one project. With no project it holds for all that have no switch of their own.
// It stores a switch only where that changes something, so that switching back hands control to the file again.
// Switching off takes effect even if it cannot be saved.
func (r *Registry) SetEnabled(root string, entry *config.Entry, on bool) error {
	if entry.Source == config.SourceHost {
		return api.Fail(api.CodeInvalid, "config.host-entry", "name", entry.Name)
	}
	main := config.FindCheckout(root).Main
	defer r.applyState(root)
	return r.switches.update(!on, func(next *switches) {
		next.overrides = slices.DeleteFunc(next.overrides, func(o override) bool { return o.Project == root && o.about(entry) })
		if otherwise, _ := next.lookUp(root, main, entry); on != otherwise {
			next.overrides = append(next.overrides, override{root, entry.SecretFile(), entry.Name, on})
		}
	})
}

// ForgetSwitches drops an entry's overrides in all projects, so that a new server does not inherit its namesake's.
func (r *Registry) ForgetSwitches(root string, entry *config.Entry) error {
	defer r.applyState(root)
	about := func(o override) bool { return o.about(entry) }
	if !slices.ContainsFunc(r.switches.current.Load().overrides, about) {
		return nil
	}
	return r.switches.update(false, func(next *switches) { next.overrides = slices.DeleteFunc(next.overrides, about) })
}

// CopySwitches gives an entry that has moved to another file the overrides that it had.
func (r *Registry) CopySwitches(entry *config.Entry, toFile string) error {
	defer r.applyState("")
	return r.switches.update(false, func(next *switches) {
		for _, o := range next.overrides {
			if o.about(entry) {
				next.overrides = append(next.overrides, override{o.Project, toFile, o.Name, o.On})
			}
		}
	})
}

func (s *switchStore) update(withdraws bool, change func(*switches)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	now := s.current.Load()
	if now.unknown {
		return now.err
	}
	next := &switches{overrides: append([]override{}, now.overrides...)}
	if change(next); now.err == nil && slices.Equal(next.overrides, now.overrides) {
		return nil
	}
	// The file may have been damaged since it was read, but all that it held is still known.
	err := s.file.SetAside()
	if err == nil {
		err = s.file.Save(next.overrides)
	}
	if err != nil && !withdraws {
		return err
	} else if err != nil {
		next.err = message.Error("config.not-saved", "cause", err)
	}
	s.current.Store(next)
	return next.err
}
