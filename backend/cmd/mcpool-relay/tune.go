//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// All of the relay's tuning is in this file. docs/performance.md has the figures.

// standardStreams makes stdin and stdout non-blocking, as Node.js does in a server, so that one thread serves both
// directions. Whoever else holds them shares that mode, so a terminal is left alone and restore puts the mode back.
func standardStreams() (in, out *os.File, restore func()) {
	if runtime.GOOS != "linux" || !isBlockingPipe(syscall.Stdin) || !isBlockingPipe(syscall.Stdout) { // kqueue misses the end of a named pipe
		return os.Stdin, os.Stdout, func() {}
	}
	setNonblock := func(on bool) {
		_ = syscall.SetNonblock(syscall.Stdin, on)
		_ = syscall.SetNonblock(syscall.Stdout, on)
	}
	setNonblock(true)
	runtime.GOMAXPROCS(1)
	return os.NewFile(0, os.Stdin.Name()), os.NewFile(1, os.Stdout.Name()), func() { setNonblock(false) }
}

// isBlockingPipe counts a socket too, which is what Node.js gives its children.
func isBlockingPipe(fd int) bool {
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat) // a failure leaves no kind
	flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	kind := stat.Mode & unix.S_IFMT
	return (kind == unix.S_IFIFO || kind == unix.S_IFSOCK) && flags&unix.O_NONBLOCK == 0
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
