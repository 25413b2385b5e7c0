package session

import (
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/servers/history"
	"mcpool/backend/message"
)

// Mask hides secrets in a text.
func (a *Attachment) Mask(text string) string { return a.hub.Registry.Masker().Mask(text) }

// Begin shows a call as running.
func (a *Attachment) Begin(call gateway.Call) {
	a.hub.History.Begin(history.CallID{Number: call.Number}, a.activityOf(call))
}

// Record adds a finished call to the history.
func (a *Attachment) Record(call gateway.Call) {
	activity := a.activityOf(call)
	if activity.DurationMs = millis(time.Since(call.Arrived)); call.Reason != nil {
		activity.Reason = message.Of(call.Reason)
	}
	if call.Outcome == api.OutcomeError {
		a.noteError(call.Server)
	}
	a.hub.History.End(history.CallID{Number: call.Number}, history.Call{Request: call.Request, Reply: call.Reply, Activity: activity})
}

func (a *Attachment) noteError(name string) {
	if server := a.Server(name); server != nil && a.hub.Resolver.Displaced(server) {
		if running := a.hub.Pool.Inspect(server.Key).Process; running != nil && !running.Erred.Swap(true) {
			a.hub.Wake()
		}
	}
}

func (a *Attachment) activityOf(call gateway.Call) api.Activity {
	s := a.session.Load()
	return api.Activity{
		Time: call.Arrived.UnixMilli(), Project: s.project.Load().root, Session: s.id, Agent: s.agentName(),
		Server: call.Server, Subfolder: call.Subfolder, Tool: clip(call.Tool), Outcome: call.Outcome, Arguments: call.Arguments,
		WaitMs: millis(call.Waited), StartupMs: millis(call.Startup), RunMs: millis(call.Ran),
	}
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// clip bounds a name that an agent chose.
func clip(name string) string { return redact.Cut(name, 200) }
