package gateway

import (
	"context"
	"strconv"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/wire"
)

const (
	// keepAliveEvery is well within the minute after which most agents give up a call that shows no progress.
	keepAliveEvery = 10 * time.Second
	// keepAliveStep is what each keep-alive adds, since progress must rise. The server's own numbers soon overtake it.
	keepAliveStep = 1.0 / (1 << 16)
)

// permit is the policy step, which every tool call passes just before it is sent. It reports whether the call may go on.
// If it must wait for the user it gives up its slot, so as to hold up nobody, and is submitted again once it is allowed.
func (x *relay) permit(s *route) bool {
	if !x.isToolCall() {
		return true
	}
	x.record.Tool, x.record.Definition = x.target.own, nil
	if e := x.target.entry; e != nil {
		x.record.Definition = e.original
	}
	wait, err := x.conn.backend.Permit(x.record)
	switch {
	case err != nil:
		x.failAs(api.OutcomeRefused, err)
	case x.asked && x.movesWhenAsked != x.conn.introduction.moves: // the user was shown another project's call
		x.failAs(api.OutcomeRefused, api.Fail(api.CodeUnavailable, "mcp.moved-while-waiting"))
	case x.asked && x.launchWhenAsked != s.launch():
		x.failAs(api.OutcomeRefused, api.Fail(api.CodeUnavailable, "mcp.changed-while-waiting", "server", x.server))
	case wait == nil || x.asked:
		return true
	default:
		x.asked, x.movesWhenAsked, x.launchWhenAsked = true, x.conn.introduction.moves, s.launch()
		x.release()
		x.awaitApproval(wait)
	}
	return false
}

func (x *relay) awaitApproval(wait func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	x.withdraw = func() bool { cancel(); return true }
	x.keepAlive(ctx, "mcpool: waiting for the user to allow this call")
	go func() {
		err := wait(ctx)
		cancel()
		x.conn.queue.Do(func() {
			switch x.withdraw = nil; {
			case x.ended:
			case err != nil:
				x.failAs(api.OutcomeDenied, err)
			default:
				x.submit()
			}
		})
	}()
}

// keepAlive reports progress until ctx or the call ends, to an agent that has asked for progress.
func (x *relay) keepAlive(ctx context.Context, text string) {
	if x.ended || ctx.Err() != nil || !x.first.Params.Object("_meta").Has("progressToken") {
		return
	}
	x.progress, x.keptAlive = x.progress+keepAliveStep, true
	x.sendProgress(wire.Object{}.With("progress", strconv.AppendFloat(nil, x.progress, 'f', -1, 64)).WithText("message", text))
	x.conn.after(keepAliveEvery, func() { x.keepAlive(ctx, text) })
}

// progressed passes on the server's progress, unless keep-alives have gone past it.
func (x *relay) progressed(params wire.Object) {
	progress, _ := strconv.ParseFloat(string(params.Get("progress")), 64)
	if !x.keptAlive || progress > x.progress {
		x.progress = progress
		x.sendProgress(params)
	}
}

// sendProgress uses the token of the request that waits now, which after a question is not the first.
func (x *relay) sendProgress(params wire.Object) {
	if x.request == nil {
		return
	}
	if meta := x.request.Params.Object("_meta"); meta.Has("progressToken") {
		x.request.sink.Send(wire.Notification("notifications/progress", params.With("progressToken", meta.Get("progressToken"))), true)
	}
}
