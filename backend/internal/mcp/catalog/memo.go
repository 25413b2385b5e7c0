package catalog

import "sync"

// Memo derives a value once from each catalog and key. The catalog keeps the value, so the two are freed together.
type Memo[K comparable, V any] struct{ derive func(*Catalog, K) V }

type memoKey[K comparable, V any] struct {
	memo *Memo[K, V]
	key  K
}

// NewMemo returns a Memo of derive.
func NewMemo[K comparable, V any](derive func(*Catalog, K) V) *Memo[K, V] { return &Memo[K, V]{derive} }

// Of returns the value for c and key.
func (m *Memo[K, V]) Of(c *Catalog, key K) V {
	at := memoKey[K, V]{m, key}
	value, known := c.derived.Load(at)
	if !known {
		value, _ = c.derived.LoadOrStore(at, sync.OnceValue(func() V { return m.derive(c, key) }))
	}
	return value.(func() V)()
}
