package policy

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/state"
)

func callOf(s Server, definition string) Call {
	return Call{
		Server: s, Allowed: &Allowed{}, Tool: gjson.Get(definition, "name").Str, Definition: []byte(definition),
		Arguments: func() json.RawMessage { return []byte("{\"id\":12345678901234567890,\"id\":\"a\u202e\"}") },
	}
}

func verdict(p *Policy, call Call) api.RuleAction {
	switch wait, err := p.Permit(call); {
	case err != nil:
		return api.RuleOff
	case wait != nil:
		return api.RuleAsk
	}
	return api.RuleOn
}

// hold makes a call that must wait, and returns once it does.
func hold(ctx context.Context, t *testing.T, p *Policy, call Call) (id string, result <-chan error) {
	t.Helper()
	wait, err := p.Permit(call)
	if must(t, err); wait == nil {
		t.Fatalf("%s does not wait", call.Tool)
	}
	ended := make(chan error, 1)
	go func() { ended <- wait(ctx) }()
	synctest.Wait()
	list := p.Approvals.List()
	return list[len(list)-1].ID, ended
}

func asking(t *testing.T) *Policy {
	p := open(t, state.DirsAt(t.TempDir()))
	must(t, p.Set(rule("ask *")))
	return p
}

func TestEachAnswerReachesAsFarAsItSays(t *testing.T) {
	const on, ask = api.RuleOn, api.RuleAsk
	for answer, want := range map[api.Answer][4]api.RuleAction{
		api.AnswerDeny: {ask, ask, ask, ask}, api.AnswerOnce: {ask, ask, ask, ask},
		api.AnswerSession: {on, ask, ask, ask}, api.AnswerAlways: {on, on, ask, ask},
	} {
		synctest.Test(t, func(t *testing.T) {
			const starred = `{"name":"q*"}`
			p, call := asking(t), callOf(inShop, starred)
			otherTool, otherAgent := callOf(inShop, query), callOf(inShop, starred)
			otherTool.Allowed, otherAgent.Server.Agent = call.Allowed, "zed"
			id, result := hold(t.Context(), t, p, call)
			hold(t.Context(), t, p, call)
			_, err := p.Answer(id, answer)
			must(t, err)
			if err := <-result; isDenial(err) != (answer == api.AnswerDeny) || err != nil && !isDenial(err) {
				t.Errorf("%s: %v", answer, err)
			}
			got := [4]api.RuleAction{verdict(p, call), verdict(p, callOf(inShop, starred)), verdict(p, otherTool), verdict(p, otherAgent)}
			if secondWaits := len(p.Approvals.List()) == 1; got != want || secondWaits != (want[0] == ask) {
				t.Errorf("%s: got %v, and %v wait", answer, got, p.Approvals.List())
			}
			if _, err := p.Answer(id, api.AnswerOnce); !api.HasCode(err, api.CodeNotFound) {
				t.Errorf("a second answer: %v", err)
			}
		})
	}
}

func TestACallWaitsFiveMinutesOrUntilItIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := asking(t), time.Now()
		ctx, cancel := context.WithCancel(t.Context())
		_, cancelled := hold(ctx, t, p, callOf(inShop, drop))
		_, unanswered := hold(t.Context(), t, p, callOf(inShop, drop))
		if text := p.Approvals.List()[0].Text; !strings.Contains(text, "12345678901234567890") || !strings.Contains(text, `"a\u202e"`) {
			t.Errorf("the user sees %s", text)
		}
		if cancel(); !errors.Is(<-cancelled, context.Canceled) || len(p.Approvals.List()) != 1 {
			t.Errorf("still waiting: %v", p.Approvals.List())
		}
		if err := <-unanswered; !isDenial(err) || !strings.Contains(err.Error(), "5 minutes") || time.Since(began) != answerTimeout || len(p.Approvals.List()) > 0 {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

func TestInSearchModeADestructiveToolAsksUnlessARuleDecides(t *testing.T) {
	p := open(t, state.DirsAt(t.TempDir()))
	searched := func(definition string) api.RuleAction {
		call := callOf(inShop, definition)
		call.Search = true
		return verdict(p, call)
	}
	if searched(drop) != api.RuleAsk || searched(query) != api.RuleOn || verdict(p, callOf(inShop, drop)) != api.RuleOn {
		t.Errorf("drop is %s, query %s", searched(drop), searched(query))
	}
	if must(t, p.Choose(rule("on drop"))); searched(drop) != api.RuleOn {
		t.Error("drop still asks")
	}
}

func TestANameThatTheServerDoesNotListMeetsEveryRestriction(t *testing.T) {
	p, call := open(t, state.DirsAt(t.TempDir())), callOf(inShop, `{"name":"DROP"}`)
	call.Definition = nil
	for _, text := range []string{"on query", "ask drop", "off vacuum"} {
		if must(t, p.Set(rule(text))); verdict(p, call) != rule(text).Action {
			t.Errorf("with %s it is %s", text, verdict(p, call))
		}
	}
}

func isDenial(err error) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && (failure.ID == "rules.denied" || failure.ID == "rules.unanswered")
}
