package proctree

import (
	"errors"
	"io"
	"os"
	"time"

	"mcpool/backend/message"
)

const (
	// exitGrace is how long a server has to exit at end-of-file, and termGrace how long after being asked to.
	exitGrace = time.Second
	termGrace = 1500 * time.Millisecond
	// killLimit bounds the wait for a process that cannot be killed: one of another user, or stuck in the kernel.
	killLimit = 5 * time.Second
	// recheck is how often a dying tree is looked at, where no event tells that it is gone.
	recheck = 20 * time.Millisecond
	// outputGrace is how long a dead tree's output stays readable while something outside it holds the pipe open.
	outputGrace = 3 * time.Second
)

// Tree is a running server and all its descendants. When the server exits, the rest is ended too.
type Tree struct {
	server *server
	pipes  pipes
	stdin  io.Writer // the same pipes, through rawio
	stdout io.Reader
	done   chan struct{}
	err    error // set before done is closed
}

// Read reads the server's stdout.
func (t *Tree) Read(p []byte) (int, error) {
	n, err := t.stdout.Read(p)
	if errors.Is(err, io.EOF) || errors.Is(err, os.ErrClosed) {
		_ = t.pipes.stdout.Close()
		err = io.EOF
	}
	return n, err
}

// Write writes to the server's stdin.
func (t *Tree) Write(p []byte) (int, error) { return t.stdin.Write(p) }

// CloseStdin gives the program end-of-file, and lets it run on.
func (t *Tree) CloseStdin() { _ = t.pipes.stdin.Close() }

// PID is the server's own process id.
func (t *Tree) PID() int { return t.server.pid }

// Done is closed once the whole tree is gone and its stderr is drained.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Err says how the server ended. It is nil until the tree is done, and never after.
func (t *Tree) Err() error {
	select {
	case <-t.done:
		return t.err
	default:
		return nil
	}
}

// Stop closes stdin, then sends SIGTERM, then kills. It returns when the tree is done.
func (t *Tree) Stop() {
	t.server.stop()
	t.CloseStdin()
	<-t.done
}

func (t *Tree) supervise(stderr io.Writer, forget func()) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(stderr, t.pipes.stderr)
	}()
	t.err = t.server.wait()
	time.AfterFunc(outputGrace, t.pipes.close)
	<-drained
	closeAll(t.pipes.stdin, t.pipes.stderr)
	forget()
	close(t.done)
}

// ExitError says how a server's own process ended.
type ExitError struct {
	Code int
	// Signal is the name of the signal that ended it, if one did.
	Signal string
}

func (e *ExitError) Error() string { return e.Words().String() }

// Words completes a sentence that begins with the server's name.
func (e *ExitError) Words() message.Message {
	if e.Signal != "" {
		return message.New("process.signalled", "signal", e.Signal)
	}
	return message.New("process.exited", "code", e.Code)
}
