package gateway

import (
	"sync/atomic"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/wire"
)

// Call is one tool call, as rules and the history see it.
type Call struct {
	// Number tells it from all other calls.
	Number uint64
	// Server is empty for the pool's own tools, and for a name that leads to no server.
	Server, Tool string
	Subfolder    string
	// Definition is nil for a tool that the server does not list. Arguments are those that the server gets.
	Definition, Arguments []byte
	Arrived               time.Time

	Outcome api.Outcome
	// Reason is set if the answer is the pool's and not the server's.
	Reason               error
	Waited, Startup, Ran time.Duration
	// Request is the agent's message, and Reply the server's or the pool's. Reply is nil for a cancelled call.
	Request, Reply []byte
}

var lastCall atomic.Uint64

func (r *request) newCall(server, tool string, params wire.Object) Call {
	return Call{Number: lastCall.Add(1), Server: server, Tool: tool, Arguments: params.Get("arguments"), Arrived: r.arrived, Request: r.Raw}
}

// recordUnrelayed records a tool call that was meant for the pool itself, or has ended before it had a server.
func (r *request) recordUnrelayed(reply wire.Frame) {
	call := r.newCall("", r.Params.Text("name"), r.Params)
	switch call.Reason, call.Reply = r.refusal, reply.Bytes(); {
	case reply == nil:
		call.Outcome, call.Reply = api.OutcomeCancelled, nil
	case r.refusal != nil:
		call.Outcome = api.OutcomeRefused
	default:
		call.Outcome = api.OutcomeOK
	}
	r.conn.backend.Record(call)
}

func outcomeOf(response *wire.Message) api.Outcome {
	if response.Error != nil || response.Fields.IsTrue("isError") {
		return api.OutcomeError
	}
	return api.OutcomeOK
}
