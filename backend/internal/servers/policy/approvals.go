package policy

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/notify"
	"mcpool/backend/internal/platform/redact"
)

const answerTimeout = 5 * time.Minute

// Approvals holds the calls that wait for the user. Its zero value is ready to use.
type Approvals struct {
	changed notify.Signal

	mu      sync.Mutex
	waiting []*waiter // oldest first
}

type waiter struct {
	call    Call
	shown   api.WaitingCall
	allowed chan bool
}

// List returns the waiting calls, oldest first.
func (a *Approvals) List() []api.WaitingCall {
	list := []api.WaitingCall{}
	for _, w := range a.all() {
		list = append(list, w.shown)
	}
	return list
}

// Changed is closed when a call next starts or stops waiting.
func (a *Approvals) Changed() <-chan struct{} { return a.changed.Changed() }

func (a *Approvals) wait(ctx context.Context, call Call) error {
	s, arguments := call.Server, call.Arguments()
	w := &waiter{call: call, allowed: make(chan bool, 1), shown: api.WaitingCall{
		// An id is random so that one typed late, or after a restart, cannot answer another call.
		ID: strings.ToLower(rand.Text()[:8]), Agent: s.Agent, Session: call.Session, Project: s.Project, Server: s.Name, Tool: call.Tool,
		Arguments: arguments, Text: readable(arguments), ExpiresAt: time.Now().Add(answerTimeout).UnixMilli(),
	}}
	a.mu.Lock()
	a.waiting = append(a.waiting, w)
	a.mu.Unlock()
	a.changed.Raise()

	var cause error
	select {
	case allowed := <-w.allowed:
		return w.verdict(allowed)
	case <-ctx.Done():
		cause = context.Cause(ctx)
	case <-time.After(answerTimeout):
		cause = api.Fail(api.CodeUnavailable, "rules.unanswered", "server", s.Name, "tool", call.Tool, "minutes", answerTimeout.Minutes())
	}
	if a.end(w, false) {
		return cause
	}
	return w.verdict(<-w.allowed) // the user was first, and has been told that the answer counts
}

func (w *waiter) verdict(allowed bool) error {
	if allowed {
		return nil
	}
	return api.Fail(api.CodeUnavailable, "rules.denied", "server", w.shown.Server, "tool", w.shown.Tool)
}

// end gives a call its answer, and reports false if it has one already.
func (a *Approvals) end(w *waiter, allowed bool) bool {
	a.mu.Lock()
	i := slices.Index(a.waiting, w)
	if i >= 0 {
		a.waiting = slices.Delete(a.waiting, i, i+1)
	}
	a.mu.Unlock()
	if i >= 0 {
		w.allowed <- allowed
		a.changed.Raise()
	}
	return i >= 0
}

func (a *Approvals) all() []*waiter {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.waiting)
}

func (a *Approvals) find(id string) (*waiter, bool) {
	for _, w := range a.all() {
		if strings.EqualFold(w.shown.ID, id) {
			return w, true
		}
	}
	return nil, false
}

func errNotWaiting(id string) error { return api.Fail(api.CodeNotFound, "rules.not-waiting", "id", id) }

// readable indents arguments without parsing them, so that repeated keys and long numbers show as they will be sent.
func readable(arguments json.RawMessage) string {
	var text bytes.Buffer
	if json.Indent(&text, arguments, "", "  ") != nil {
		return redact.Visible(string(arguments))
	}
	return redact.Visible(text.String())
}

// Allowed holds the tools that the user has allowed for the rest of one session. Its zero value is ready to use.
type Allowed struct{ tools sync.Map }

type toolKey struct {
	server Server
	tool   string
}

func keyOf(call Call) toolKey { return toolKey{call.Server, call.Tool} }

func (a *Allowed) add(call Call) { a.tools.Store(keyOf(call), true) }

func (a *Allowed) has(call Call) bool {
	_, found := a.tools.Load(keyOf(call))
	return found
}
