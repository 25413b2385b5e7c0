// Package agents brings the servers of coding agents into the pool, points those agents at it, and undoes both.
//
// Each step is a job: it reads the agents' files and the pool's, plans every change, and only then writes. An agent's
// wired entries and the pool's config are all that unwiring needs. What is kept in the state folder only makes it exact.
package agents

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/edit"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/state"
)

// Keychain holds the values of ${secret:ID}.
type Keychain interface {
	Secret(ctx context.Context, file, server, id string) (string, error)
	HasSecret(file, server, id string) (bool, error)
	SetSecret(ctx context.Context, file, server, id, value string) error
}

// Service is safe for concurrent use.
type Service struct {
	dirs     state.Dirs
	registry *registry.Registry
	editor   *edit.Editor
	keychain Keychain
	// writing makes each job one step, from reading the files to saving the ledger.
	writing sync.Mutex
	// greeting orders the writes of when agents last connected.
	greeting sync.Mutex
	needs    cachedNeeds
}

// New reads nothing yet.
func New(dirs state.Dirs, registry *registry.Registry, editor *edit.Editor, keychain Keychain) *Service {
	return &Service{dirs: dirs, registry: registry, editor: editor, keychain: keychain}
}

// Caller is where a request stands.
type Caller struct {
	// Root is empty where there is no project.
	Root string
	// Env may move an agent's files, as CODEX_HOME does.
	Env []string
	// Tools counts what each server that Root may use offers: 0 until it has been listed.
	Tools map[string]int
}

func digest(value any) string { return fmt.Sprintf("%.16x", sha256.Sum256(config.Encode(value))) }

// list is never nil, so that its JSON is an array.
func list[T any](items ...T) []T { return append([]T{}, items...) }

// addOnce appends an item that a list does not have yet.
func addOnce[T comparable](items *[]T, item T) {
	if !slices.Contains(*items, item) {
		*items = append(*items, item)
	}
}
