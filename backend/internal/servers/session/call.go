package session

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/servers/history"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/policy"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/internal/servers/sandbox"
	"mcpool/backend/message"
)

// Permit applies the user's rules to a call.
func (a *Attachment) Permit(call gateway.Call) (wait func(context.Context) error, err error) {
	s, server := a.session.Load(), a.Server(call.Server)
	if server == nil {
		return nil, NoSuchServer(call.Server)
	} else if a.borrowed {
		return nil, nil // the user needs no leave from themselves, and a tool that is off is withheld
	}
	arguments := call.Arguments // or all of call would move to the heap
	answered, err := a.hub.Policy.Permit(policy.Call{
		Server: PolicyName(server, s.agentName()), Session: s.id, Allowed: &s.allowed, Search: a.request.Search,
		Tool: call.Tool, Definition: call.Definition,
		Arguments: func() json.RawMessage { return a.hub.Registry.Masker().MaskForApproval(arguments) },
	})
	if answered == nil {
		return nil, err
	}
	id := history.CallID{Number: call.Number}
	return func(ctx context.Context) error {
		a.hub.History.SetWaiting(id, true)
		defer a.hub.History.SetWaiting(id, false)
		return answered(ctx)
	}, nil
}

// Submit queues a request for one of the offered servers.
func (a *Attachment) Submit(name string, toolCall bool, admit func(gateway.Slot, error)) (withdraw func() bool) {
	h, server := a.hub, a.Server(name)
	if server == nil || !a.filter.includes(server.Entry) {
		admit(gateway.Slot{}, NoSuchServer(name))
		return func() bool { return false }
	}
	return h.Pool.Submit(a.SessionID(), name, toolCall, func(slot pool.Slot[*launch.Process], err error) {
		if err != nil {
			admit(gateway.Slot{}, a.refusal(name, err))
			return
		}
		slot.Process.Called.Store(true)
		granted := gateway.Slot{Conn: slot.Process.Conn, Waited: slot.Waited, Startup: slot.Startup, Release: slot.Release}
		if slot.StateLost {
			granted.Notice = gateway.StateLost(name)
		}
		granted.Hint = func(content []byte) string { return h.hint(server, content) }
		admit(granted, nil)
	})
}

// missesFolder is how servers report that what they looked for in their working directory is not there.
var missesFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)ENOENT|file|folder|director|path|repo|project|workspace|\.(json|toml|ya?ml)\b|文件|目录|路径|仓库|项目`)
})

// hint names what the pool has done that may have caused a tool's error.
func (h *Hub) hint(s *resolve.Server, content []byte) string {
	var causes []string
	if h.Resolver.Displaced(s) && missesFolder().Match(content) {
		causes = append(causes, message.New("servers.displaced", "name", s.Name(), "project", environ.ShellQuote(s.Project)).String())
	}
	if s.Sandbox != nil && sandbox.MayHaveCaused(content) {
		causes = append(causes, "mcpool: "+sandbox.Advice(s.Name()).String())
	}
	return strings.Join(causes, "\n")
}

func (a *Attachment) refusal(name string, err error) error {
	if server := a.Server(name); server != nil {
		return a.hub.Starter.Refusal(server, err)
	}
	return NoSuchServer(name)
}
