package api

import (
	"encoding/json"

	"mcpool/backend/message"
)

// Routes about the newest part of the history.
const (
	// WatchActivity sends the newest records, oldest first, then each new batch.
	WatchActivity Stream[None, []Activity] = "activity/watch"
	// KeepPayloads switches between HistoryResults and HistoryCalls.
	KeepPayloads Call[KeepPayloadsRequest, None] = "activity/keep"
	GetPayload   Call[PayloadRequest, Payload]   = "activity/payload"
)

// ActivityKind is a call, or one of the pool's own events.
type ActivityKind string

// The kinds of Activity.
const (
	ActivityCall     ActivityKind = "call"
	ActivityStarted  ActivityKind = "started"
	ActivityStopped  ActivityKind = "stopped"
	ActivityRecycled ActivityKind = "recycled"
	ActivityEvicted  ActivityKind = "evicted"
	ActivityReplaced ActivityKind = "replaced"
	ActivityCrashed  ActivityKind = "crashed"
	ActivityFailed   ActivityKind = "failed"
)

// Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OutcomeOK        Outcome = "ok"
	OutcomeError     Outcome = "error"   // the server answered with an error
	OutcomeFailed    Outcome = "failed"  // the pool could not serve it
	OutcomeRefused   Outcome = "refused" // the tool is off or does not exist, so no server saw the call
	OutcomeDenied    Outcome = "denied"  // the user said no, or did not answer
	OutcomeCancelled Outcome = "cancelled"
	OutcomeTimedOut  Outcome = "timed-out"
	// OutcomeInterrupted is for a call that was running when the daemon died.
	OutcomeInterrupted Outcome = "interrupted"
	// OutcomeRunning is for a call that has not ended.
	OutcomeRunning Outcome = "running"
)

// Activity is one call or pool event, with secrets masked. The history stores it as it stands here.
type Activity struct {
	// Seq rises from each record to the next, though not by one.
	Seq uint64 `json:"seq"`
	// Time is when a call arrived, and At when it ended.
	Time       int64        `json:"time"`
	At         int64        `json:"at"`
	DurationMs float64      `json:"durationMs"`
	Kind       ActivityKind `json:"kind"`
	Outcome    Outcome      `json:"outcome,omitempty"`
	Server     string       `json:"server"`
	Tool       string       `json:"tool"`
	Agent      string       `json:"agent"`
	Project    string       `json:"project"`
	Session    string       `json:"session"`
	// Subfolder is where the server worked, if that was below the project's root.
	Subfolder string `json:"subfolder,omitempty"`
	// Reason says why a call failed, or what an event was. WatchActivity repeats an event's in Detail.
	Reason message.Message `json:"reason,omitzero" ts_type:"string"`
	Detail string          `json:"detail,omitempty"`

	WaitMs       float64 `json:"waitMs,omitempty"`
	StartupMs    float64 `json:"startupMs,omitempty"`
	RunMs        float64 `json:"runMs,omitempty"`
	RequestBytes int     `json:"requestBytes,omitempty"`
	ResultBytes  int     `json:"resultBytes,omitempty"`
	HasPayload   bool    `json:"hasPayload,omitempty"`
	// Arguments are shortened: a long text or list ends in "…".
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// KeepPayloadsRequest is the new position of the switch, which Settings reports.
type KeepPayloadsRequest struct {
	Keep bool `json:"keep"`
}

// PayloadRequest names a call by its Seq.
type PayloadRequest struct {
	Seq uint64 `json:"seq"`
}

// Payload is a call's request and reply as JSON-RPC messages, with secrets masked.
type Payload struct {
	Request json.RawMessage `json:"request"`
	Reply   json.RawMessage `json:"reply"`
}
