package daemon

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"mcpool/backend/internal/mcp/wire"
)

// All of the daemon's tuning is in this file and its neighbours. docs/performance.md has the figures.
const (
	// headroom is never touched, so it takes no memory. It has a small heap collected a quarter as often.
	headroom = 8 << 20

	restCheck = 4 * time.Second
	// busyBytes of allocation between two checks are work. Slow work counts once it adds up to four times that.
	busyBytes = 64 << 10
	// lateChecks is when memory is released a second time, for what is kept a while in case an agent returns.
	lateChecks = 5
)

// tune fits Go's runtime to a relay, until ctx is done.
func tune(ctx context.Context) {
	runtime.GOMAXPROCS(1) // waking a second thread for each message costs more than relaying it
	begin := new(secondThread).begin
	wire.OnHugeLine.Store(&begin)
	ballast := make([]byte, headroom)
	releaseAtRest(ctx)
	runtime.KeepAlive(ballast)
}

// secondThread serves the other calls while huge messages are read and checked, which takes about a millisecond a MiB.
type secondThread struct {
	mu   sync.Mutex
	huge int
}

func (t *secondThread) add(huge int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.huge += huge
	runtime.GOMAXPROCS(1 + min(t.huge, 1))
}

func (t *secondThread) begin() (done func()) {
	t.add(1)
	runtime.GC() // the last huge message is garbage by now, and this one can have its place
	return func() { t.add(-1) }
}

// releaseAtRest gives memory back soon after work ends. Go alone keeps twice the live heap, and a peak for minutes.
func releaseAtRest(ctx context.Context) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	allocated := func() uint64 {
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	var checked, released uint64
	for quiet, ticks := 0, time.Tick(restCheck); ; checked = allocated() {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		switch now := allocated(); {
		case now-checked > busyBytes:
			quiet = 0
		case now-released > 4*busyBytes:
			quiet = 1
		default:
			quiet++
		}
		if quiet == 1 || quiet == lateChecks {
			runtime.GC() // pooled buffers survive one collection
			debug.FreeOSMemory()
			unmapProgram()
			released = allocated()
		}
	}
}
