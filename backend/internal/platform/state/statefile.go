package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcpool/backend/message"
)

var (
	// ErrNewer means that a later release wrote the file. It is neither read nor overwritten.
	ErrNewer = errors.New("newer state file")
	// ErrDamaged means that the file cannot be understood. It is not overwritten until it has been set aside.
	ErrDamaged = errors.New("damaged state file")
)

// File is one state file that holds a T. Its owner serialises writes.
type File[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Load returns the file's content, or the zero T where there is no file or an error.
func (f File[T]) Load() (T, error) {
	var value T
	data, err := f.read()
	if err != nil || data == nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return *new(T), f.damaged(err)
	}
	return value, nil
}

// Save replaces the file atomically. It refuses to replace one that it cannot read.
func (f File[T]) Save(value T) error {
	if _, err := f.Load(); err != nil {
		return err
	}
	text, err := json.Marshal(envelope[T]{f.Version, value})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	return Replace(f.Path, append(text, '\n'), 0o600)
}

// SetAside renames a damaged file to NAME.damaged, so that Save can start a new one. It leaves any other file alone.
func (f File[T]) SetAside() error {
	if _, err := f.Load(); !errors.Is(err, ErrDamaged) {
		return nil
	}
	aside := f.Path + ".damaged"
	_ = os.RemoveAll(aside)
	return os.Rename(f.Path, aside)
}

// LoadOrReset is Load, but takes a damaged file for an empty one and sets it aside. It suits only state whose loss
// allows nothing that the user had forbidden.
func (f File[T]) LoadOrReset() (T, error) {
	value, err := f.Load()
	if errors.Is(err, ErrDamaged) {
		err = f.SetAside()
	}
	return value, err
}

func (f File[T]) read() (json.RawMessage, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
		return nil, f.damaged(message.Error("state.not-a-file"))
	}
	text, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored envelope[json.RawMessage]
	switch err := json.Unmarshal(text, &stored); {
	case err != nil:
		return nil, f.damaged(err)
	case stored.Version > f.Version:
		return nil, message.Error("state.newer", "file", f.Path, "kind", ErrNewer)
	case stored.Version < 1 || stored.Data == nil:
		return nil, f.damaged(message.Error("state.incomplete"))
	}
	return stored.Data, nil
}

func (f File[T]) damaged(cause error) error {
	return message.Error("state.damaged", "file", f.Path, "cause", cause, "kind", ErrDamaged)
}

// Replace writes path so that a reader, a crash or a full disk leaves the old content or the new, never a part.
func Replace(path string, content []byte, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// Digest makes a file name or key of any texts. Stored files go by it, so it cannot change.
func Digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
