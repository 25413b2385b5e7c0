package gateway

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/upstream"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

// relay is one request on its way to a server and back. With questions in between it can span several requests on
// either side.
type relay struct {
	conn   *Conn
	server string
	// first is the request that began it, and request the one that waits now, which is nil while it is suspended.
	first, request *request
	params         wire.Object
	target         *target // set for a tool or prompt
	task           *task   // set for a request about a task
	// record is set for a tool call, until its end has been recorded.
	record Call
	// otherwise, if set, takes over when the server answers with an error.
	otherwise func()

	withdraw func() bool    // set while it waits for a slot or for the user
	slot     Slot           // held while Release is set
	call     *upstream.Call // set while a request is with the server
	ended    bool
	// asked says that the call has been put to the user. It comes back to the policy step only once it is allowed.
	asked           bool
	movesWhenAsked  int
	launchWhenAsked string

	// takesTask says that the agent gets a task as it is, and declaresTasks that the pool declares them in its place.
	takesTask, declaresTasks bool
	polling                  *polling
	// progress is the last that the agent was told, and keptAlive says that the pool has added some of its own.
	progress  float64
	keptAlive bool

	timeout           time.Duration
	started, lastSign time.Time
	rounds            rounds
	suspension        suspension
}

func (c *Conn) newRelay(r *request, s *route, params wire.Object) *relay {
	x := &relay{conn: c, server: s.Name, first: r, request: r, params: params, timeout: cmp.Or(s.Timeout, defaultTimeout)}
	r.onCancel = x.cancel
	return x
}

func (x *relay) isToolCall() bool { return x.target != nil && x.target.kind == catalog.Tools }

func (x *relay) submit() {
	x.withdraw = x.conn.backend.Submit(x.server, x.isToolCall(), func(slot Slot, err error) {
		x.conn.queue.Do(func() { x.admit(slot, err) })
	})
}

func (x *relay) admit(slot Slot, err error) {
	c := x.conn
	if x.withdraw = nil; err == nil {
		x.slot = slot
	}
	if l := c.link(x.server); err == nil {
		l.notice, l.hint = cmp.Or(slot.Notice, l.notice), slot.Hint
	}
	switch s := c.current().byName[x.server]; {
	case x.ended:
		x.release()
	case err != nil:
		x.fail(err)
	case x.params.Has("requestState") && x.first.modern && !slot.Conn.Modern():
		// Sent as a new call, it would run a second time.
		x.record.Reason = errStaleState
		x.end(api.OutcomeFailed, nil, func(r *request) { r.fail(errStaleState) })
	case x.target == nil || x.resolved(s) && x.permit(s):
		if n := len(c.recent); n == 0 || c.recent[n-1] != x.server {
			c.recent = append(slices.DeleteFunc(c.recent, func(name string) bool { return name == x.server }), x.server)
		}
		x.start()
	}
}

// resolved puts the server's own name for the target into the params, or ends the relay.
func (x *relay) resolved(s *route) bool {
	t := x.target
	if s == nil && t.own == "" {
		x.fail(api.Fail(api.CodeNotFound, "mcp.removed", "server", x.server))
		return false
	} else if s != nil {
		if err := x.conn.resolve(t, s, true); err != nil {
			x.refuse(s, err)
			return false
		}
	}
	x.params = named(x.first.Method, x.params, "name", t.own)
	return true
}

func (x *relay) start() {
	if x.isToolCall() {
		x.chooseTaskForm()
	}
	x.started = time.Now()
	x.lastSign = x.started
	x.conn.time(x)
	x.send()
}

func (x *relay) send() { x.sendAs(x.first.Method, x.params) }

func (x *relay) sendAs(method string, params wire.Object) {
	x.call = &upstream.Call{
		Client: &x.conn.link(x.server).client, Session: x.conn.routes.view.Session, Method: method, Params: params,
		Info: x.first.info, Capabilities: x.first.capabilities, LogLevel: x.first.level, Observer: x,
	}
	if x.declaresTasks {
		x.call.Capabilities = wire.WithExtension(x.call.Capabilities, wire.ExtensionTasks)
	}
	x.slot.Conn.Send(x.call)
}

// Note implements upstream.Observer. A server that outruns the agent's connection loses notes.
func (x *relay) Note(method string, params wire.Object) {
	x.conn.queue.Offer(func() { x.note(method, params) })
}

// Ask implements upstream.Observer.
func (x *relay) Ask(source *upstream.Question) {
	x.conn.queue.Do(func() { x.conn.forward(x.server, source, x) })
}

// Done implements upstream.Observer.
func (x *relay) Done(response *wire.Message, err error) {
	x.conn.queue.Do(func() { x.done(response, err) })
}

func (x *relay) note(method string, params wire.Object) {
	if x.task != nil || x.polling != nil {
		params = x.conn.fromTask(x.server, params)
	}
	switch r := x.request; {
	case x.ended:
	case method == "notifications/progress" && x.task != nil: // under the token of the call that began the task
		r.sink.Send(wire.Notification(method, params), true)
	case method == "notifications/progress":
		x.lastSign = time.Now()
		x.progressed(params)
	case r == nil:
	case method == "notifications/message":
		r.log(params)
	case x.conn.routes.view.Single:
		r.sink.Send(wire.Notification(method, params), true)
	}
}

func (x *relay) done(response *wire.Message, err error) {
	call, server := x.call, x.slot.Conn
	if x.call = nil; x.ended {
		x.abandon(call, response)
		return
	} else if err != nil {
		x.fail(x.lost(err))
		return
	}
	switch created := server.TaskIn(call, response.Fields); {
	case x.polling != nil:
		x.polled(call.Method, response)
	case created != nil && x.takesTask:
		x.handOver(created, response)
	case created != nil:
		x.follow(created)
	case x.task != nil:
		x.answerAboutTask(response)
	case x.mustBeTask(response):
		x.declaresTasks = true
		x.send()
	case x.needsVisit(response):
		x.askForVisits(wire.ParseError(response.Error))
	case response.Error != nil && x.otherwise != nil && x.request == x.first:
		x.end(api.OutcomeError, nil, func(*request) { x.otherwise() })
	case server.Modern() && response.Fields.Text("resultType") == "input_required" && x.mediates(response.Fields):
		x.beginRound(response.Fields)
	default:
		x.complete(response)
	}
}

// abandon takes the answer to a call that was given up while it was on its way. If it is a task, nobody has its id.
func (x *relay) abandon(call *upstream.Call, response *wire.Message) {
	if response != nil {
		if created := x.slot.Conn.TaskIn(call, response.Fields); created != nil {
			x.slot.Conn.CancelTask(created.Text("taskId"))
		}
	}
	x.release()
}

func (x *relay) complete(response *wire.Message) {
	x.end(outcomeOf(response), response.Raw, func(r *request) { x.deliver(r, response) })
}

// lost explains a request that got no answer. It is not sent again, since it may have run.
func (x *relay) lost(cause error) error {
	words := message.Of(cause).Map(x.conn.backend.Mask)
	ended, _ := errors.AsType[*upstream.EndedError](cause)
	if ended != nil && !ended.Sent && x.rounds.unwatch == nil {
		return api.Fail(api.CodeFailed, "mcp.not-sent", "server", x.server, "cause", words)
	} else if _, explained := errors.AsType[*api.Error](cause); explained && ended == nil {
		return api.Fail(api.CodeFailed, "mcp.incomplete", "server", x.server, "cause", words)
	}
	return api.Fail(api.CodeFailed, "mcp.lost", "server", x.server, "cause", words)
}

// refuse ends a call whose target cannot be used.
func (x *relay) refuse(s *route, cause error) {
	if errors.Is(cause, s.Unavailable) {
		x.fail(cause)
	} else {
		x.failAs(api.OutcomeRefused, cause)
	}
}

func (x *relay) fail(cause error) { x.failAs(api.OutcomeFailed, cause) }

func (x *relay) failAs(outcome api.Outcome, cause error) {
	x.stop(cause.Error())
	x.record.Reason = cause
	x.end(outcome, wire.Result(x.first.ID, refusal(cause).Frame()...).Bytes(), func(r *request) { r.refuse(cause) })
}

func (x *relay) cancel(reason string) {
	x.stop(reason)
	x.end(api.OutcomeCancelled, nil, func(*request) {})
	x.forget()
}

// stop gives up whatever the relay waits for. A call that is with the server keeps its slot until it is Done.
func (x *relay) stop(reason string) {
	for _, q := range x.conn.questions {
		if q.relay == x {
			x.conn.dismiss(q, "the call has ended")
		}
	}
	if x.withdraw != nil {
		x.withdraw()
		x.withdraw = nil
	}
	if x.call != nil {
		x.slot.Conn.Cancel(x.call, reason)
	}
	if x.polling != nil && !x.ended {
		x.slot.Conn.CancelTask(x.polling.id)
	}
}

// end settles accounts before the agent hears, so that whatever it does next finds the slot free.
func (x *relay) end(outcome api.Outcome, reply []byte, answer func(*request)) {
	if x.ended {
		return
	}
	x.ended = true
	if x.rounds.unwatch != nil {
		x.rounds.unwatch()
	}
	if record := x.record; record.Number != 0 {
		record.Outcome, record.Reply, record.Waited, record.Startup = outcome, reply, x.slot.Waited, x.slot.Startup
		if !x.started.IsZero() {
			record.Ran = time.Since(x.started)
		}
		x.conn.backend.Record(record)
	}
	if x.call == nil {
		x.release()
	}
	x.suspension.answer = answer
	x.proceed()
}

func (x *relay) release() {
	if release := x.slot.Release; release != nil {
		x.slot.Release = nil
		release()
	}
}
