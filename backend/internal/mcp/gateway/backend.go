// Package gateway is the MCP server that an agent talks to. It offers the servers of one session as one, in either
// era, and relays raw JSON. Which servers there are, and when they run, is the business of a Backend.
package gateway

import (
	"context"
	"log/slog"
	"time"

	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/upstream"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

// Backend is one session's access to the pool. Only Greet may take long.
type Backend interface {
	// View returns the same pointer until something changes. It shows a catalog as soon as upstream's OnCatalog has
	// returned, and so by the time a request is admitted.
	View() *View
	// Submit takes a place in arrival order, and starts the server if need be. Unless withdraw returns true, admit runs
	// exactly once, in that order, perhaps before Submit returns. It does not block, but may call any method of the
	// Backend, and Release, so no lock may be held. Its error names the cause and the fix.
	Submit(server string, toolCall bool, admit func(Slot, error)) (withdraw func() bool)
	// Introduce gives the agent's name, once that is known.
	Introduce(agent string)
	// Greet says who the agent is, before any of its requests is served, and again when its roots come or change. With
	// awaitsRoots, no list or call is served until the next Greet.
	Greet(agent upstream.Agent, awaitsRoots bool)
	// Permit is the policy step, and may be asked more than once for a call. An error refuses the call. If wait is not
	// nil, the call is sent only once that has returned nil.
	Permit(Call) (wait func(context.Context) error, err error)
	// Begin is told of a tool call that is on its way to a server, and Record of the end of every tool call.
	Begin(Call)
	Record(Call)
	// Mask hides secrets in a text.
	Mask(text string) string
	// Done is closed when the session has been deleted.
	Done() <-chan struct{}
}

// View is what a session sees at one moment. It is never changed.
type View struct {
	// Session is the id of the session, which owns the tasks that it starts.
	Session string
	Servers []Server
	// Single offers the only server under its own names.
	Single bool
	// Search offers mcp_search and mcp_call in place of the tools.
	Search bool
	// Notes are added to the instructions.
	Notes []string
	// Changed is closed when this view is out of date.
	Changed <-chan struct{}
}

// Server is one server of a View.
type Server struct {
	Name string
	// Launch changes whenever its entry would run something else.
	Launch string
	// Subfolder is for the history.
	Subfolder string
	// Catalog is nil if it is unknown, or must not be shown.
	Catalog *catalog.Catalog
	// Pending says that a catalog is on its way.
	Pending bool
	// Conn is nil unless the server runs.
	Conn *upstream.Conn
	Lazy bool
	// Stateless says that it loses nothing by a restart.
	Stateless bool
	// Unavailable says why the server cannot be used: blocked, failed, needs login.
	Unavailable error
	// Withheld gives the reason for each tool that is neither listed nor called.
	Withheld map[string]message.Message
	// Timeout is how long a call may go without progress; 0 is the default.
	Timeout time.Duration
}

// Slot is the right to have one request with a server.
type Slot struct {
	Conn *upstream.Conn
	// Notice, if set, is added as a last text block to the next result that the session gets from the server's tools.
	Notice string
	// Hint, if set, is given the content of a result that reports an error. What it returns is added in the same way.
	Hint            func(content []byte) string
	Waited, Startup time.Duration
	// Release is called once, when the server is done with the request or its grace is over.
	Release func()
}

// Options configure a connection.
type Options struct {
	// Version is the pool's own.
	Version string
	Log     *slog.Logger
	// Stateless is for modern clients over HTTP, any number of which may share the connection: every request must
	// carry the modern _meta, ids need not be unique, and only the function that Handle returns cancels a request.
	Stateless bool

	// behind is upstream.Client.Behind, where all messages to the agent share one stream.
	behind func() <-chan struct{}
}

// Sink takes the messages that belong to one message from the agent. Its methods are called one at a time, from any
// goroutine, and must not block. Frames may be kept.
type Sink interface {
	// Send takes a notification or a question. One that is optional, such as progress, may be dropped if the agent is
	// behind with its reading.
	Send(message wire.Frame, optional bool)
	// Finish is the last call, and comes exactly once. The reply is nil where none is due: for a notification, a
	// response or a cancelled request. The code is that of the reply's error, or 0.
	Finish(reply wire.Frame, code int)
}
