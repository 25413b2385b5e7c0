package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/client"
	"mcpool/backend/e2e/rig"
)

var errSeen = errors.New("seen")

// streamUntil runs act after the first value of a stream, and reads on until one meets the condition.
func streamUntil[In, Out any](s *rig.Sandbox, route api.Stream[In, Out], in In, act func(), holds func(Out) bool) {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	var last Out
	err := client.Stream(ctx, s.Client, route, in, func(value Out) error {
		if last = value; act != nil {
			act()
			act = nil
		} else if holds(value) {
			return errSeen
		}
		return nil
	})
	if !errors.Is(err, errSeen) {
		s.T.Fatalf("%s ended with %v after %+v", route, err, last)
	}
}

func TestWatchersSeeNeedsCallsLogsAndActivityAsTheyHappen(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Local(rig.Servers{"a": s.Fake("a").With("env", rig.Object{"API_TOKEN": "correct-horse-battery"})})
	s.StartDaemon()
	var c *rig.Session
	streamUntil(s, api.WatchStates, api.None{}, func() { c = s.Connect() }, func(status api.Status) bool {
		return len(status.Needs) == 1 && status.Needs[0].Cause == api.CauseUntrusted
	})
	streamUntil(s, api.WatchList, s.Origin(), s.Trust, func(project api.Project) bool { return project.Servers[0].Tools > 0 })
	streamUntil(s, api.Watch, api.None{}, func() { c.StartCall("a__block", rig.Object{"key": "go"}) }, func(status api.Status) bool {
		return status.Totals.InFlight == 1 && status.Totals.MemoryBytes > 0 && len(status.Needs) == 0
	})

	rig.Call(s, api.KeepPayloads, api.KeepPayloadsRequest{Keep: true})
	leak := func() { c.Text("a__log", rig.Object{"text": "using correct-horse-battery"}) }
	streamUntil(s, api.Logs, api.LogsRequest{ServerRef: s.Ref("a"), Follow: true}, leak, func(lines []api.LogLine) bool {
		return slices.ContainsFunc(lines, func(line api.LogLine) bool { return line.Text == "using ••••" })
	})
	streamUntil(s, api.WatchActivity, api.None{}, leak, func(entries []api.Activity) bool {
		call := entries[len(entries)-1]
		payload := rig.Call(s, api.GetPayload, api.PayloadRequest{Seq: call.Seq})
		if text := string(payload.Request) + string(payload.Reply); strings.Count(text, "using ••••") != 2 {
			t.Errorf("the payload is %s", text)
		}
		return call.Tool == "log" && call.Outcome == api.OutcomeOK && call.ResultBytes > 0 && call.Session != ""
	})
}

func TestPromise8_AWatcherThatStopsReadingHarmsNobody(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a")})
	c := s.Connect()
	c.PID("a")
	flood := func() {
		for range 300 {
			c.Text("a__log", rig.Object{"text": strings.Repeat("x", 8000)})
			c.Next("notifications/message")
		}
		c.Text("a__log", rig.Object{"text": "the end"})
	}
	streamUntil(s, api.Logs, api.LogsRequest{ServerRef: s.Ref("a"), Follow: true}, flood, func(lines []api.LogLine) bool {
		return lines[len(lines)-1].Text == "the end"
	})
}
