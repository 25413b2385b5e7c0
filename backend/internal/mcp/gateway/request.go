package gateway

import (
	"fmt"
	"time"

	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/internal/platform/redact"
)

// agent is what the sender of a request has said of itself.
type agent struct {
	modern       bool
	info         []byte
	capabilities wire.Object
	level        string
}

// request is one request from the agent, until it is finished.
type request struct {
	*wire.Message
	agent
	conn     *Conn
	sink     Sink
	key      string
	arrived  time.Time
	finished bool
	// relayed says that a relay keeps the record of this tool call, and refusal why the pool has not served it.
	relayed bool
	refusal error
	// onCancel stops the work on the request.
	onCancel func(reason string)
}

// describe reads a modern request's _meta, or takes what a legacy agent said at initialize.
func (r *request) describe() *wire.Error {
	meta := r.Params.Object("_meta")
	protocol := meta.Text(wire.MetaProtocol)
	switch stateless := r.conn.options.Stateless; {
	case protocol == "" && (stateless || r.Method == "server/discover"):
		return wire.Errorf(wire.CodeInvalidParams, "_meta lacks %s", wire.MetaProtocol)
	case protocol == "" || wire.IsLegacy(protocol) && !stateless:
		r.agent = r.conn.agent
		return nil
	case protocol != wire.Modern:
		data := wire.Object{}.With("supported", supportedRevisions()).WithText("requested", protocol)
		return &wire.Error{Code: wire.CodeUnsupportedProtocol, Message: "unsupported protocol version", Data: data.Bytes()}
	}
	r.agent = agent{true, meta.Get(wire.MetaClient), meta.Object(wire.MetaCapabilities), meta.Text(wire.MetaLogLevel)}
	if r.capabilities == nil {
		return wire.Errorf(wire.CodeInvalidParams, "_meta lacks %s", wire.MetaCapabilities)
	}
	if meta.Has(wire.MetaLogLevel) && wire.Severity(r.level) < 0 {
		return errLevel
	}
	r.conn.rename(r.info)
	return nil
}

func (r *request) finish(reply wire.Frame, code int) {
	if r.finished {
		return
	}
	r.finished = true
	c := r.conn
	delete(c.open, r)
	c.openBytes -= len(r.Raw)
	if c.byID[r.key] == r {
		delete(c.byID, r.key)
	}
	if r.Method == "tools/call" && !r.relayed {
		r.recordUnrelayed(reply)
	}
	r.sink.Finish(reply, code)
}

// abort stops the work on a request, then lets answer finish it.
func (r *request) abort(reason string, answer func()) {
	if r.finished {
		return
	}
	if r.onCancel != nil {
		r.onCancel(reason)
	}
	answer()
}

func (r *request) cancel(reason string) { r.abort(reason, func() { r.finish(nil, 0) }) }

// reply answers with a result of the pool's own.
func (r *request) reply(result wire.Object) {
	r.finish(wire.Result(r.ID, r.stamped(result).Frame()...), 0)
}

// stamped adds what every modern result carries.
func (r *request) stamped(result wire.Object) wire.Object {
	if !r.modern {
		return result
	}
	if !result.Has("resultType") {
		result = result.WithText("resultType", "complete")
	}
	return result.With("_meta", wire.Object{}.With(wire.MetaServer, r.conn.identity()).Bytes())
}

// uncached marks a modern result as this session's own and as stale at once: asking the pool again costs little.
func (r *request) uncached(result wire.Object) wire.Object {
	if !r.modern {
		return result
	}
	return result.With("ttlMs", []byte("0")).WithText("cacheScope", "private")
}

func (r *request) fail(err *wire.Error) {
	r.refusal = err
	r.finish(wire.Failure(r.ID, err.JSON()), err.Code)
}

func (r *request) methodNotFound() {
	r.failf(wire.CodeMethodNotFound, "method not found: %.100s", r.Method)
}

func (r *request) failf(code int, format string, args ...any) {
	r.fail(wire.Errorf(code, format, args...))
}

// refuse says why the pool cannot serve the request. For a tool call that is a result, since agents show the model
// only those.
func (r *request) refuse(cause error) {
	if direct, ok := r.sink.(*directSink); ok {
		direct.refusal = cause
	}
	if r.refusal = cause; r.Method == "tools/call" {
		r.reply(refusal(cause))
	} else {
		r.failf(wire.CodeInternal, "mcpool: %v", cause)
	}
}

func refusal(cause error) wire.Object {
	return textResult(fmt.Sprintf("mcpool: %v", cause)).With("isError", []byte("true"))
}

func textResult(text string) wire.Object {
	return wire.Object{}.With("content", wire.Array(textBlock(text)).Bytes())
}

func textBlock(text string) wire.Frame {
	return wire.Object{}.WithText("type", "text").WithText("text", text).Frame()
}

// log sends a log message, if the agent wants one of that level.
func (r *request) log(params wire.Object) {
	listener := r.agent
	if !r.modern {
		listener = r.conn.agent
	}
	if !r.finished && listener.wants(params) {
		r.sink.Send(wire.Notification("notifications/message", params), true)
	}
}

// wants applies the agent's log level. Without one, a legacy agent gets all messages and a modern one none.
func (a agent) wants(message wire.Object) bool {
	if a.level == "" {
		return !a.modern
	}
	return wire.Severity(message.Text("level")) >= wire.Severity(a.level)
}

func (r *request) alsoOnCancel(undo func()) {
	before := r.onCancel
	r.onCancel = func(reason string) {
		if undo(); before != nil {
			before(reason)
		}
	}
}

// clip shortens a stranger's text for a message.
func clip(text string) string { return redact.Cut(text, 200) }
