// Package relay passes MCP between an agent's stdio and the daemon, and outlives the daemon.
//
// It passes messages on unchanged, and notes just enough to answer the requests that a lost daemon leaves open and to
// restore the session with the next one. Only a request from the agent makes it connect again.
//
// Every package that this one imports costs memory in each idle relay: see cmd/mcpool-relay.
package relay

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/internal/platform/rawio"
)

// Daemon is how a relay reaches the daemon.
type Daemon interface {
	// Dial opens the session, and later the same session again.
	Dial(context.Context) (Conn, error)
	// Watch returns an error once the daemon is unresponsive, and nil when the context is done.
	Watch(context.Context) error
}

const (
	// closeLimit is how long the daemon has to close its side, once nothing is open.
	closeLimit = 2 * time.Second
	// quietLimit is how long a request waits in silence before the daemon is watched.
	quietLimit = 1500 * time.Millisecond
)

type relay struct {
	daemon  Daemon
	input   *wire.Reader
	agent   *lineWriter
	tracker tracker
	// link is nil while there is no daemon. Only the goroutine that reads the agent uses the field.
	link *link
}

// Run serves one agent until its input has ended and its requests are answered, or until it has gone.
func Run(ctx context.Context, daemon Daemon, in, out *os.File) error {
	reader, writer := rawio.Shared(in, out)
	return run(ctx, daemon, reader, writer, func() { awaitNoReader(out) })
}

func run(ctx context.Context, daemon Daemon, in io.Reader, out io.Writer, awaitGone func()) error {
	r := &relay{daemon: daemon, input: wire.NewReader(in), agent: newLineWriter(out), tracker: newTracker()}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	if err := r.connect(ctx); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		err := r.readAgent(ctx)
		go func() { awaitGone(); leave() }()
		r.finish(ctx)
		ended <- err
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (r *relay) connect(ctx context.Context) error {
	conn, err := r.daemon.Dial(ctx)
	if err != nil {
		return err
	}
	l := newLink(conn)
	r.link = l
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	restoring := r.tracker.restore()
	go r.readDaemon(l)
	go r.watchDaemon(ctx, l)
	_ = l.writer.write(restoring...) // a failure shows at the next write
	return nil
}

func (r *relay) readAgent(ctx context.Context) error {
	for {
		p, err := nextPacket(r.input)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.fromAgent(ctx, p)
	}
}

func (r *relay) fromAgent(ctx context.Context, p packet) {
	if p.line == nil { // too large to hold, let alone pass on
		if answer := p.substitute(); answer.line != nil {
			r.send(answer)
		} else {
			r.tell(wire.Failure(p.fault.ID, p.fault.Cause.JSON()))
		}
		return
	}
	if r.send(p) {
		return
	}
	cause := errLost
	if p.needsDaemon() {
		if cause = r.connect(ctx); cause == nil && r.send(p) {
			return
		} else if cause == nil {
			cause = errLost
		}
	}
	r.tell(r.tracker.answerLocally(p, cause)...)
}

// send reports whether the daemon may have got the packet. If not, the link is over, and has been accounted for.
func (r *relay) send(p packet) bool {
	l := r.link
	if l == nil {
		return false
	}
	if l.send(&r.tracker, p, r.input.Ready()) {
		return true
	}
	<-l.done
	r.link = nil
	return false
}

func (r *relay) readDaemon(l *link) {
	defer close(l.done)
	_ = eachLine(flushFirst{l.conn, r.agent}, func(line []byte) { r.fromDaemon(l, parseFromDaemon(line)) })
	r.tell(l.end(&r.tracker)...)
}

func (r *relay) fromDaemon(l *link, p packet) {
	l.received.Add(1)
	if instead, withheld := r.tracker.fromDaemon(p); withheld {
		r.agent.add(instead...)
	} else {
		r.agent.add(wire.Frame{p.line})
	}
	if refusals := r.tracker.refuseQuestions(); refusals != nil {
		_ = l.writer.write(refusals...)
	}
}

// tell ignores a failure: an agent that has closed its output closes its input next.
func (r *relay) tell(frames ...wire.Frame) { _ = r.agent.write(frames...) }

// finish waits for the answers that are due after the agent's input has ended, as in `printf ... | mcpool connect`.
func (r *relay) finish(ctx context.Context) {
	l := r.link
	if l == nil {
		return
	}
	answered := r.tracker.endInput()
	_ = l.writer.write(r.tracker.refuseQuestions()...)
	select {
	case <-answered:
	case <-ctx.Done():
	}
	// The daemon closes in turn, after its last message. A reader that is busy with a slow agent is not cut short.
	_ = l.conn.CloseWrite()
	defer time.AfterFunc(closeLimit, func() { _ = l.conn.Close() }).Stop()
	<-l.done
}
