package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"mcpool/backend/internal/platform/state"
)

const (
	maxUnsaved   = 256
	maxFiles     = 2048
	maxDiskBytes = 256 << 20
)

// Store keeps the catalogs that were used last, in one file each.
type Store struct {
	dir    string
	loaded sync.Map // from key to the *Catalog in its file, which is nil if there is none
	// unsaved holds the catalogs that have no file to come back from.
	unsaved *lru.Cache[string, *Catalog]
	grown   atomic.Bool // since the last prune
}

// stored holds JSON as strings, which come back byte for byte; embedded JSON would be compacted and escaped anew.
type stored struct {
	Protocol     string              `json:"protocol"`
	Instructions string              `json:"instructions,omitempty"`
	Info         string              `json:"info,omitempty"`
	Capabilities string              `json:"capabilities,omitempty"`
	Lists        map[string][]string `json:"lists"`
	Faulty       map[string]string   `json:"faulty,omitempty"`
}

// OpenStore keeps its files in dir, which is made when first needed.
func OpenStore(dir string) *Store {
	unsaved, _ := lru.New[string, *Catalog](maxUnsaved) // fails only for a size below 1
	return &Store{dir: dir, unsaved: unsaved}
}

// Get returns a catalog, or nil. It reads the disk only the first time after Retain has let the key go.
func (s *Store) Get(key string) *Catalog {
	if c, found := s.unsaved.Get(key); found {
		return c
	}
	c, found := s.loaded.Load(key)
	if !found {
		c, _ = s.loaded.LoadOrStore(key, s.load(key))
	}
	return c.(*Catalog)
}

// Put replaces a catalog, unless the content is the same. Without persist it stays in memory, and an older file is
// removed. An error concerns only the disk.
func (s *Store) Put(key string, c *Catalog, persist bool) error {
	if old := s.Get(key); old != nil && old.Equal(c) {
		if s.unsaved.Contains(key) != persist {
			return nil
		}
		c = old
	}
	s.unsaved.Add(key, c)
	s.loaded.Delete(key)
	if !persist {
		return s.save(key, nil)
	}
	err := s.save(key, c)
	if err == nil {
		s.loaded.Store(key, c)
		s.unsaved.Remove(key)
	}
	return err
}

// Retain frees the memory of all saved catalogs but those of the keys, and brings the folder back within its limits.
func (s *Store) Retain(keys map[string]bool) {
	for key := range s.loaded.Range {
		if !keys[key.(string)] {
			s.loaded.Delete(key)
		}
	}
	if s.grown.Swap(false) {
		s.prune()
	}
}

// save replaces key's file, or with a nil c removes it.
func (s *Store) save(key string, c *Catalog) error {
	file := s.file(key)
	// A file is only a cache, so a damaged one is replaced. One from a newer release is not.
	if _, err := file.Load(); errors.Is(err, state.ErrNewer) {
		return err
	} else if err != nil || c == nil {
		if err := os.Remove(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if c == nil {
		return nil
	}
	s.grown.Store(true)
	return file.Save(encode(c))
}

func (s *Store) file(key string) state.File[*stored] {
	return state.File[*stored]{Path: filepath.Join(s.dir, state.Digest(key)+".json"), Version: 1}
}

func (s *Store) load(key string) *Catalog {
	file := s.file(key)
	content, err := file.Load()
	if err != nil || content == nil {
		return nil
	}
	c := &Catalog{
		Protocol: content.Protocol, Instructions: content.Instructions, Faulty: content.Faulty,
		Info: []byte(content.Info), Capabilities: []byte(content.Capabilities),
	}
	for kind := range Kinds {
		for _, saved := range content.Lists[kind.Wire().Field] {
			item, err := NewItem(kind, []byte(saved))
			if err != nil {
				return nil
			}
			*c.list(kind) = append(c.Items(kind), item)
		}
	}
	_ = os.Chtimes(file.Path, time.Time{}, time.Now()) // marks it as in use, for prune
	return c
}

func encode(c *Catalog) *stored {
	content := &stored{c.Protocol, c.Instructions, string(c.Info), string(c.Capabilities), map[string][]string{}, c.Faulty}
	for kind := range Kinds {
		field := kind.Wire().Field
		for _, item := range c.Items(kind) {
			content.Lists[field] = append(content.Lists[field], string(item.JSON))
		}
	}
	return content
}

// prune removes the files that were used longest ago.
func (s *Store) prune() {
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".json" {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, file := range files {
		if total += file.Size(); i >= maxFiles || total > maxDiskBytes {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}
