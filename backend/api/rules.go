package api

import "encoding/json"

// Routes about the rules that say which tools agents may call, and the calls that wait for the user's answer.
const (
	// ListRules answers with the rules that hold in the origin's project. An empty name or AnyServer means those of all servers.
	ListRules Call[ServerRef, []Rule] = "rules/list"
	// SetRules and RemoveRules answer as ListRules would afterwards.
	SetRules    Call[RulesRequest, []Rule] = "rules/set"
	RemoveRules Call[RulesRequest, []Rule] = "rules/remove"
	// GetEffects answers with the rule that decides about each of a server's tools. A tool that has none is on.
	GetEffects Call[EffectsRequest, map[string]Rule] = "rules/effects"
	// ResetRules removes every rule. It also works where the stored rules are damaged.
	ResetRules Call[None, None] = "rules/reset"

	ListApprovals Call[None, []WaitingCall] = "approvals/list"
	// WatchApprovals sends the waiting calls, oldest first, at once and whenever they change.
	WatchApprovals Stream[None, []WaitingCall] = "approvals/watch"
	// AnswerApproval fails with CodeNotFound where the call no longer waits.
	AnswerApproval Call[AnswerRequest, WaitingCall] = "approvals/answer"
)

// RuleAction is what a rule does to the tools that it matches.
type RuleAction string

// The actions of a Rule.
const (
	RuleOn  RuleAction = "on"
	RuleAsk RuleAction = "ask"
	RuleOff RuleAction = "off"
)

// Special values in a Rule.
const (
	AnyServer = "*"
	// PatternWrites matches every tool that is not marked read-only.
	PatternWrites = "@writes"
)

// Rule switches some of a server's tools on or off, or makes their calls wait for the user.
type Rule struct {
	// Server is a name, or AnyServer.
	Server string `json:"server"`
	// Pattern is a tool's name, a glob, or PatternWrites.
	Pattern string     `json:"pattern"`
	Action  RuleAction `json:"action"`
	// Project and Agent are empty where the rule holds for all.
	Project string `json:"project"`
	Agent   string `json:"agent"`
	// Approved marks a rule that AnswerAlways has made. A later "off" that covers it removes it.
	Approved bool `json:"approved,omitempty"`
}

// RulesRequest sets or removes one rule for each pattern, in the origin's project.
type RulesRequest struct {
	ServerRef
	// Patterns may be empty for RemoveRules, which then removes the rules of any pattern.
	Patterns []string   `json:"patterns"`
	Action   RuleAction `json:"action,omitempty"`
	Agent    string     `json:"agent,omitempty"`
	// Everywhere means all projects, and replaces what single projects chose. It is implied where there is no project.
	Everywhere bool `json:"everywhere,omitempty"`
}

// EffectsRequest names a server, and the agent whose rules count beside those for all.
type EffectsRequest struct {
	ServerRef
	Agent string `json:"agent,omitempty"`
}

// WaitingCall is a call that waits for the user's answer.
type WaitingCall struct {
	ID      string `json:"id"`
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Project string `json:"project"`
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	// Arguments are whole, and as the server would get them but for masked secrets.
	Arguments json.RawMessage `json:"arguments"`
	// Text is Arguments indented, with hidden characters made visible. Unlike a parsed copy, it rounds no number.
	Text string `json:"text"`
	// ExpiresAt is when the call is denied for want of an answer.
	ExpiresAt int64 `json:"expiresAt"`
}

// Answer is the user's decision about a WaitingCall.
type Answer string

// The answers. Those that last hold for one agent's calls to one tool in one project, with any arguments.
const (
	AnswerOnce    Answer = "once"
	AnswerSession Answer = "session"
	AnswerAlways  Answer = "always"
	AnswerDeny    Answer = "deny"
)

// AnswerRequest answers one WaitingCall.
type AnswerRequest struct {
	ID     string `json:"id"`
	Answer Answer `json:"answer"`
}
