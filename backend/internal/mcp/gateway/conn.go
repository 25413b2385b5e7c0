package gateway

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"runtime/debug"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/internal/serial"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

// Why a connection ends with requests still open.
var (
	errClosed   = message.Error("mcp.connection-closed")
	errDeleted  = message.Error("mcp.session-deleted")
	errInternal = message.Error("mcp.internal")
)

// Conn is one agent's connection, on any transport. Its methods may be called from any goroutine, but not from a Sink.
type Conn struct {
	backend Backend
	options Options
	log     *slog.Logger
	// nonce begins the ids that the pool gives out, so that none from an earlier connection can match.
	nonce string
	done  chan struct{}

	queue serial.Queue // owns the fields below, and every request, relay, question and subscriber
	cause error        // why it is closed
	sink  Sink
	// agent is what a legacy agent has said of itself. A modern one says it in each request.
	agent        agent
	introduction introduction
	greeting     func() // set while an initialize waits for its answer
	advertised   wire.Object
	complaints   int

	open      map[*request]struct{}
	byID      map[string]*request
	openBytes int

	routes *routingTable
	// awaited holds, for each server that has no catalog yet, until when lists wait for it.
	awaited map[string]time.Time
	listed  shownTools
	links   map[string]*link
	// recent names the servers that the agent has used, the latest last.
	recent []string
	// origins holds, by the hash of a URI, the server that has given it to the agent.
	origins map[uint64]string
	tasks   map[string]*task

	running      map[*relay]struct{}
	clock        clock
	suspended    map[string]*relay
	questions    map[string]*question
	lastQuestion int64
	elicitations []elicitation

	subscribers map[*request]*subscriber // a legacy agent's is under nil
	watches     map[string]*watch
}

// NewConn opens a connection to a session. It must be closed.
func NewConn(backend Backend, options Options) *Conn {
	c := &Conn{
		backend: backend, options: options, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		nonce: "mcpool-" + rand.Text()[:8] + "-", done: make(chan struct{}),
		open: map[*request]struct{}{}, byID: map[string]*request{},
		awaited: map[string]time.Time{}, links: map[string]*link{}, origins: map[uint64]string{}, tasks: map[string]*task{},
		running: map[*relay]struct{}{}, suspended: map[string]*relay{}, questions: map[string]*question{},
		subscribers: map[*request]*subscriber{}, watches: map[string]*watch{},
	}
	c.queue.OnPanic = func(value any) {
		c.log.Error("internal error in an agent's connection", "panic", value, "stack", string(debug.Stack()))
		c.queue.Do(func() { c.shut(errInternal) })
	}
	c.queue.Do(func() { c.listed.assume(c.current()) })
	go c.follow()
	return c
}

// SetSink names where messages go that belong to no request, or nil for nowhere. Only its Send is used, and the old
// sink is not used once SetSink has returned.
func (c *Conn) SetSink(sink Sink) {
	c.queue.Wait(func() {
		if c.sink = sink; c.subscribers[nil] != nil {
			c.subscribers[nil].catchUp()
		}
	})
}

// Close cancels what is running, and returns when every Sink has been finished.
func (c *Conn) Close() { c.queue.Wait(func() { c.shut(errClosed) }) }

// Done is closed when the connection has been closed, or its session deleted.
func (c *Conn) Done() <-chan struct{} { return c.done }

// follow keeps the agent informed while it sends nothing.
func (c *Conn) follow() {
	for {
		var changed <-chan struct{}
		c.queue.Wait(func() { changed = c.current().view.Changed })
		select {
		case <-changed:
		case <-c.backend.Done():
			c.queue.Do(func() { c.shut(errDeleted) })
			return
		case <-c.done:
			return
		}
	}
}

// current returns the routing table for the session's view, and acts on what has changed since the last.
func (c *Conn) current() *routingTable {
	if c.cause != nil {
		return c.routes
	}
	view := c.backend.View()
	if c.routes != nil && c.routes.view == view {
		return c.routes
	}
	old := c.routes
	c.routes = newRoutingTable(view)
	c.relinkAll()
	if old != nil {
		c.announceChanges(old)
	}
	return c.routes
}

func (c *Conn) shut(cause error) {
	if c.cause != nil {
		return
	}
	c.cause = cause
	defer close(c.done)
	for r := range c.open {
		if c.subscribers[r] != nil {
			r.finish(nil, 0) // no answer, so that whoever listens opens the stream again
		}
		r.abort(cause.Error(), func() { r.refuse(cause) })
	}
	for _, relay := range c.suspended {
		relay.cancel(cause.Error())
	}
	for _, q := range c.questions {
		c.dismiss(q, cause.Error())
	}
	for _, t := range c.tasks {
		t.conn.OrphanTask(t.own)
		c.dropTask(t, api.OutcomeInterrupted)
	}
	for name := range c.links {
		c.relink(name, nil)
	}
	c.clock.stop()
	// A server remembers its last callers, and through them would keep every catalog that they were offered.
	c.sink, c.routes, c.listed = nil, c.routes.withoutCatalogs(), shownTools{}
}

func (c *Conn) after(delay time.Duration, task func()) *time.Timer {
	return time.AfterFunc(delay, func() { c.queue.Do(task) })
}

// complain logs what an agent should not have sent, up to a limit for each connection.
func (c *Conn) complain(reason string) {
	const limit = 20
	if c.complaints++; c.complaints <= limit {
		c.log.Warn("refused a message from an agent", "agent", c.introduction.name, "reason", reason)
	}
}
