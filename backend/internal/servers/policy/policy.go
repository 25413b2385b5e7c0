// Package policy decides what agents may do with a server's tools. It holds the user's rules, the calls that wait for
// the user's answer, and the tool definitions that the user has accepted.
package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// Server is one config entry, as an agent in a project sees it.
type Server struct {
	// File is empty for a server that an ACP host gave.
	Project, File, Name string
	// Main is the project's twin outside its git worktree.
	Main string
	// Agent is empty where no agent asks. Only the rules for all agents hold then.
	Agent string
}

// Policy is safe for concurrent use. Its readers take no lock, and checking a call does no I/O.
type Policy struct {
	Approvals Approvals
	// AgentID, if set, gives the id of an agent that connected without one and so goes by the name in its handshake.
	AgentID func(name string) string

	dirs state.Dirs
	// saving lets one change run at a time. It is held while the change is written, so no call's path takes it.
	saving sync.Mutex
	rules  atomic.Pointer[ruleSet]
	// accepted maps a fileID to the acceptedTools that were read or saved since the last Release.
	accepted atomic.Pointer[sync.Map]
	// unmigrated holds the accepted tools of a tools.json in format 1, until they have files of their own.
	unmigrated map[string]acceptedTools
}

// Open reads what is stored. If the rules cannot be read, every tool is off and Problem says why.
func Open(dirs state.Dirs) *Policy {
	p := &Policy{dirs: dirs}
	p.Release()
	p.loadRules()
	return p
}

// Withheld maps each tool that the agent may neither see nor call to the reason. A changed tool is withheld if it looks
// dangerous, or if allChanged is set. With a nil catalog it knows only the tools that rules name.
func (p *Policy) Withheld(s Server, c *catalog.Catalog, allChanged bool) map[string]message.Message {
	reasons := map[string]message.Message{}
	for _, change := range p.changes(s, c) {
		if allChanged || len(change.gained) > 0 {
			reasons[change.tool.Name] = message.New("rules.not-accepted")
		}
	}
	for tool, rule := range p.Effects(s, c) {
		if rule.Action == api.RuleOff {
			reasons[tool] = p.whyOff(rule)
		}
	}
	return reasons
}

// Effects gives the rule that decides about each tool, for the tools that have one.
func (p *Policy) Effects(s Server, c *catalog.Catalog) map[string]api.Rule {
	rules := p.holdingFor(s)
	if len(rules) == 0 {
		return nil
	}
	definitions := map[string]json.RawMessage{}
	for _, rule := range rules {
		if rule.Action == api.RuleOff && IsName(rule.Pattern) && rule.Server != api.AnyServer {
			definitions[rule.Pattern] = nil
		}
	}
	if c != nil {
		for _, tool := range c.Tools {
			definitions[tool.Name] = tool.JSON
		}
	}
	effects := map[string]api.Rule{}
	for name, definition := range definitions {
		if rule, found := decide(rules, name, definition); found {
			effects[name] = rule
		}
	}
	return effects
}

func (p *Policy) whyOff(rule api.Rule) message.Message {
	switch {
	case p.Problem() != nil:
		return message.New("rules.off-unreadable")
	case rule.Agent != "":
		return message.New("rules.off-for-agent", "agent", rule.Agent)
	case rule.Project == "":
		return message.New("rules.off-everywhere")
	}
	return message.New("rules.off-here")
}

// Call is a tool call that has not been sent yet.
type Call struct {
	Server  Server
	Session string
	// Allowed is the session's own.
	Allowed *Allowed
	// Search says that the agent calls every tool through mcp_call, so its own permission rules see no names.
	Search bool
	Tool   string
	// Definition is nil for a tool that the server does not list.
	Definition json.RawMessage
	// Arguments returns them as the user is to see them. It runs only for a call that must wait.
	Arguments func() json.RawMessage
}

// Permit is the one check that every tool call passes. An error refuses the call. If wait is not nil, the call may be
// sent only once wait has returned nil.
func (p *Policy) Permit(call Call) (wait func(context.Context) error, err error) {
	rule, found := decide(p.holdingFor(call.Server), call.Tool, call.Definition)
	if rule.Action == api.RuleOff {
		return nil, api.Fail(api.CodeUnavailable, "rules.refused", "server", call.Server.Name, "tool", call.Tool, "reason", p.whyOff(rule))
	}
	asks := rule.Action == api.RuleAsk || !found && call.Search && isDestructive(call.Definition)
	if !asks || call.Allowed.has(call) {
		return nil, nil
	}
	held := call // only a call that waits moves to the heap
	return func(ctx context.Context) error { return p.Approvals.wait(ctx, held) }, nil
}

// Answer ends the wait of one call, and returns that call.
func (p *Policy) Answer(id string, answer api.Answer) (api.WaitingCall, error) {
	w, found := p.Approvals.find(id)
	if !found {
		return api.WaitingCall{}, errNotWaiting(id)
	}
	switch s := w.call.Server; answer {
	case api.AnswerOnce, api.AnswerDeny:
	case api.AnswerSession:
		w.call.Allowed.add(w.call)
	case api.AnswerAlways:
		rule := api.Rule{Server: s.Name, Pattern: Literal(w.call.Tool), Action: api.RuleOn, Project: s.Project, Agent: s.Agent, Approved: true}
		// An agent has an id and a name. To outrank the rule that asked, the new one must use the same.
		asked, _ := decide(p.holdingFor(s), w.call.Tool, w.call.Definition)
		rule.Agent = cmp.Or(asked.Agent, s.Agent)
		if err := p.change(func(rules []api.Rule) []api.Rule { return put(rules, rule) }); err != nil {
			return api.WaitingCall{}, err
		}
	default:
		return api.WaitingCall{}, api.Fail(api.CodeInvalid, "rules.bad-answer", "answer", string(answer))
	}
	if !p.Approvals.end(w, answer != api.AnswerDeny) {
		return api.WaitingCall{}, errNotWaiting(id)
	}
	// Further calls that the answer covers would pass if they came now, so they need not wait either.
	for _, other := range p.Approvals.all() {
		if wait, err := p.Permit(other.call); wait == nil && err == nil && keyOf(other.call) == keyOf(w.call) {
			p.Approvals.end(other, true)
		}
	}
	return w.shown, nil
}
