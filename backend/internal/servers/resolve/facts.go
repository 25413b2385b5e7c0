package resolve

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpool/backend/internal/platform/state"
)

const forgetAfter = 90 * 24 * time.Hour

// fact is what running an entry has shown, besides its tools.
type fact struct {
	ListedAt int64 `json:"listedAt"`
	// Code is the stamp of the code that was listed.
	Code          string `json:"code,omitempty"`
	StrayQuestion bool   `json:"strayQuestion,omitempty"`
	// StateTool and Writes are what any list has shown. Tools may differ by agent and environment, and a harmless list
	// for one caller must not make another's process shared.
	StateTool string `json:"stateTool,omitempty"`
	Writes    bool   `json:"writes,omitempty"`
	// CopyBytes is what an agent would spend on a process of its own.
	CopyBytes uint64 `json:"copyBytes,omitempty"`
}

// facts are by entry id, in one file each. Readers never wait for the disk.
type facts struct {
	dir     string
	entries sync.Map // from the id to its *factEntry
}

type factEntry struct {
	changing sync.Mutex
	current  atomic.Pointer[fact]
}

func openFacts(dirs state.Dirs) *facts {
	f := &facts{dir: dirs.StatePath("facts")}
	files, _ := os.ReadDir(f.dir)
	for _, file := range files {
		id := strings.TrimSuffix(file.Name(), ".json")
		if stored, err := f.file(id).Load(); time.Since(time.UnixMilli(stored.ListedAt)) < forgetAfter {
			f.entry(id).current.Store(&stored)
		} else if !errors.Is(err, state.ErrNewer) {
			_ = os.Remove(filepath.Join(f.dir, file.Name())) // it is learnt again
		}
	}
	return f
}

func (f *facts) file(id string) state.File[fact] {
	return state.File[fact]{Path: filepath.Join(f.dir, id+".json"), Version: 1}
}

func (f *facts) entry(id string) *factEntry {
	fresh := new(factEntry)
	fresh.current.Store(new(fact))
	entry, _ := f.entries.LoadOrStore(id, fresh)
	return entry.(*factEntry)
}

func (f *facts) get(id string) fact {
	if entry, known := f.entries.Load(id); known {
		return *entry.(*factEntry).current.Load()
	}
	return fact{}
}

func (f *facts) change(id string, edit func(*fact)) error {
	entry := f.entry(id)
	entry.changing.Lock()
	defer entry.changing.Unlock()
	changed := *entry.current.Load()
	edit(&changed)
	entry.current.Store(&changed)
	return f.file(id).Save(changed)
}

// NoteStrayQuestion records that a shared server asked a question which no session could be found for.
func (r *Resolver) NoteStrayQuestion(s *Server) error {
	return r.facts.change(s.entryID, func(f *fact) { f.StrayQuestion = true })
}

// NoteCopyBytes records what one more process of the server costs. The least figure stands, since an agent's own copy
// would mostly be idle.
func (r *Resolver) NoteCopyBytes(s *Server, bytes uint64) error {
	if known := r.CopyBytes(s); bytes == 0 || known != 0 && bytes > known-known/20 {
		return nil
	}
	return r.facts.change(s.entryID, func(f *fact) { f.CopyBytes = bytes })
}

// CopyBytes is what one more process of the server cost when it last ran, or 0.
func (r *Resolver) CopyBytes(s *Server) uint64 { return r.facts.get(s.entryID).CopyBytes }
