//go:build unix

package main

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// All of the relay's tuning is in this file. docs/performance.md has the figures.

// useOneThread suits Linux alone, where rawio lets the scheduler wait for stdin. Elsewhere each direction needs its own.
func useOneThread() {
	if runtime.GOOS == "linux" {
		runtime.GOMAXPROCS(1)
	}
}

const (
	// worthReleasing is about what the collector itself occupies once it has run.
	worthReleasing = 512 << 10
	// perMessage is about what handling a message allocates, besides its text.
	perMessage   = 1 << 10
	releaseAfter = 5 * time.Second
)

var garbage atomic.Int64

// noteTraffic gives memory back soon after traffic. Go alone would keep 4 MiB, or the largest result, for minutes.
func noteTraffic(bytes int) {
	size := int64(bytes + perMessage)
	if total := garbage.Add(size); total >= worthReleasing && total-size < worthReleasing {
		time.AfterFunc(releaseAfter, func() {
			garbage.Store(0)
			runtime.GC() // pooled buffers survive one collection
			debug.FreeOSMemory()
		})
	}
}
