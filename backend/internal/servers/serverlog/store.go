package serverlog

import (
	"maps"
	"os"
	"path/filepath"
	"sync"

	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
)

// Name says whose log it is. Only an editor's server has a Session, and its log lives in memory until Forget.
type Name struct{ Project, Server, Session string }

// Store hands all who have a log open the same one.
type Store struct {
	dir    string
	masker *redact.Masker

	mu   sync.Mutex
	logs map[Name]*opened
}

type opened struct {
	*Log
	users int
}

// NewStore keeps its files in dir, and removes the old ones.
func NewStore(dir string, masker *redact.Masker) *Store {
	_ = os.MkdirAll(dir, 0o700) // a log is not worth failing for
	prune(dir)
	return &Store{dir: dir, masker: masker, logs: map[Name]*opened{}}
}

// Open does no I/O.
func (s *Store) Open(name Name) (log *Log, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.logs[name]
	if o == nil {
		o = &opened{Log: New(s.path(name), s.masker)}
		s.logs[name] = o
	}
	o.users++
	return o.Log, sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if o.users--; o.users == 0 && name.Session == "" {
			delete(s.logs, name)
		}
	})
}

func (s *Store) path(name Name) string {
	if name.Session != "" {
		return ""
	}
	return filepath.Join(s.dir, state.Digest(name.Project, name.Server)+".jsonl")
}

// Forget drops a session's logs, so that another session of that name starts afresh.
func (s *Store) Forget(session string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.logs, func(name Name, _ *opened) bool { return name.Session == session })
}
