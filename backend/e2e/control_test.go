package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/e2e/rig"
)

func TestTheUsersCommandsRunAServerAsTheirOwnShellExpandsIt(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"db": s.Fake("db").With("env", rig.Object{"TARGET": "${STAGE}"})})
	target := func(s *rig.Sandbox) string {
		return strings.TrimSpace(s.Must("call", "db", "env", `{"name": "TARGET"}`))
	}
	if prod, test := target(s.With("STAGE=prod")), target(s.With("STAGE=test")); prod != "prod" || test != "test" {
		t.Errorf("the calls went to %q and %q", prod, test)
	}
	if s.With("STAGE=renewed").Must("restart", "db"); target(s) != "renewed" {
		t.Error("a restart kept the environment of a command that has gone")
	}

	agent := s.With("STAGE=agent").Connect()
	agent.PID("db")
	s.With("STAGE=window").Must("restart", "db")
	starts := len(s.Journal("db").Starts)
	if variable(agent, "db", "TARGET") != "agent" || target(s) != "agent" || len(s.Journal("db").Starts) != starts {
		t.Error("a restart did not go to the process that the agent uses")
	}
}

func TestTheUsersCallTakesNoLeaseFromAnAgent(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"own": s.Fake("own").With("scope", "session")})
	s.Connect("--session", "agent").PID("own")
	call := s.Command("call", "own", "block", `{"key": "go"}`)
	s.Check(call.Start())
	s.AwaitReceived("own", "tools/call", 2)
	for _, instance := range s.Server("own").Instances {
		if instance.Leased != (instance.Session == "agent") {
			t.Errorf("an instance is %+v", instance)
		}
	}
	s.Release("go")
	s.Check(call.Wait())
}

func TestADeletedProjectLeavesThePoolOnceItsAgentsHave(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	left, used := s.In(s.NewProject("left")), s.In(s.NewProject("used"))
	gone, staying := left.Connect(), used.Connect()
	first, second := gone.PID("a"), staying.PID("a")
	gone.Close()
	s.AwaitSessions(1)
	s.Check(os.RemoveAll(used.Project))
	s.Check(os.RemoveAll(left.Project))
	s.AwaitGone(first)
	if staying.PID("a") != second {
		t.Error("a connected agent lost its server")
	}
	staying.Close()
	s.AwaitGone(second)
	if status := s.Status(); len(status.Projects) > 0 || len(status.Needs) > 0 {
		t.Errorf("left are %+v and %+v", status.Projects, status.Needs)
	}
}

func TestAGlobalEditStartsNothingInAnEvictedProject(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Settings("[mcp.project]\nmax_projects = 1\n")
	s.StartDaemon()
	rig.Call(s, api.Open, s.In(s.NewProject("evicted")).Origin())
	rig.Call(s, api.Open, s.Origin())
	s.Global(rig.Servers{"a": s.Fake("a", "--hold", "go")})
	s.Must("reload")
	if projects := s.Status().Projects; projects[0].Servers[0].State != api.StateCold || projects[1].Servers[0].State != api.StateConnecting {
		t.Errorf("the projects are %+v", projects)
	}
}

func TestAnAgentsShortPathBreaksAServerForNobodyElse(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	fake := rig.FakeServer(t)
	s.Global(rig.Servers{"a": s.Fake("a").With("command", filepath.Base(fake))})
	s.StartDaemon()
	equipped := s.With("PATH=" + filepath.Dir(fake))
	fail := func() {
		s.Must("stop", "a")
		bare := s.Connect()
		s.AwaitState("a", api.StateFailed)
		bare.Close()
		s.AwaitSessions(0)
	}
	fail()
	equipped.Must("restart", "a")
	fail()
	equipped.Connect().PID("a")
}

func TestARestartUsesTheCallersEnvironmentOnceTheAgentsHaveGone(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	agent := s.With("WHO=agent").Connect()
	agent.PID("a")
	agent.Close()
	s.AwaitSessions(0)
	if s.With("WHO=user").Must("restart", "a"); variable(s.With("WHO=user").Connect(), "a", "WHO") != "user" || len(s.Journal("a").Starts) != 2 {
		t.Error("the new process has the environment of an agent that has gone")
	}
}

func TestNothingStartsBeforeTheAgentsRootsHaveSettledItsProject(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a").With("startup", "eager")})
	stranger := s.Dial()
	stranger.Greet(rig.OldEra, rig.Object{"roots": rig.Object{}})
	list := stranger.Start("tools/list", nil)
	elsewhere := s.NewProject("elsewhere")
	root := url.URL{Scheme: "file", Path: filepath.ToSlash(elsewhere)}
	stranger.Reply(stranger.Next("roots/list"), rig.Object{"roots": []rig.Object{{"uri": root.String()}}})
	stranger.Await(list)
	if projects := s.Status().Projects; len(projects) != 1 || projects[0].Project != elsewhere || len(s.Journal("a").Starts) != 1 {
		t.Errorf("the projects are %+v, and the starts %v", projects, s.Journal("a").Starts)
	}
}

func TestPromise2_AnEditedEnvFileReplacesTheProcessForEveryone(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	envFile := filepath.Join(s.Folder("settings"), ".env")
	s.Write(envFile, "STAGE=old\n")
	s.Global(rig.Servers{"a": s.Fake("a").With("envFile", envFile).With("maxConcurrentCalls", 1)})
	first := s.Connect()
	old := first.PID("a")
	s.Write(envFile, "STAGE=new\n")
	if pid := s.Connect().PID("a"); rig.Alive(old) || first.PID("a") != pid || variable(first, "a", "STAGE") != "new" {
		t.Error("the first agent has kept its process")
	}
}

func TestAskingForASessionsAddressKeepsItsProcess(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"own": s.Fake("own").With("scope", "session").With("env", rig.Object{"STAGE": "${STAGE:-none}"})})
	agent := s.With("STAGE=test").Connect("--session", "one")
	pid := agent.PID("own")
	agent.Close()
	s.Eventually("the agent to have gone", func() bool { return s.Status().Totals.Agents == 0 })
	if s.Must("url", "--session", "one"); s.With("STAGE=test").Connect("--session", "one").PID("own") != pid {
		t.Error("the session's process was replaced")
	}
}

func TestPromise3_WhatASessionsOwnServerComesToOfferStaysInThatSession(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"own": s.Fake("own").With("scope", "session")})
	s.Trust()
	one, other := s.Connect(), s.Connect()
	grown := "own__" + one.Text("own__grow", nil)
	s.Eventually("the new tool to be listed", func() bool { return slices.Contains(one.Tools(), grown) })
	if slices.Contains(other.Tools(), grown) {
		t.Error("another session is offered the tool")
	}
	if other.PID("own"); !slices.Contains(one.Tools(), grown) {
		t.Error("another session's process took the tool away")
	}
	if needs := s.Status().Needs; len(needs) != 1 || needs[0].Cause != api.CauseToolsChanged {
		t.Fatalf("the needs are %+v", needs)
	}
	if s.Must("tool", "accept", "own", "--yes"); len(s.Status().Needs) > 0 {
		t.Error("the tool cannot be accepted")
	}
	rig.Call(s, api.SwitchTools, api.SwitchToolsRequest{ServerRef: s.Ref("own"), Tools: []string{strings.TrimPrefix(grown, "own__")}})
	if slices.Contains(one.Tools(), grown) {
		t.Error("the tool cannot be switched off")
	}
}

func TestAnUpgradedSessionServersToolsAwaitReviewAfterItsAgentHasGone(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	script := filepath.Join(s.Folder("bin"), "server.sh")
	s.Write(script, "exec "+rig.FakeServer(t))
	s.Global(rig.Servers{"own": {"command": "sh", "args": []string{script}, "scope": "session"}})
	s.Trust()
	rig.Call(s, api.Open, s.Origin())
	s.Must("reload")
	s.AwaitServer("own", func(row api.Server) bool { return row.Tools > 0 })
	s.Write(script, "exec "+rig.FakeServer(t)+" --description upgraded")
	s.Must("call", "own", "pid")
	if needs := s.Status().Needs; len(needs) != 1 || needs[0].Cause != api.CauseToolsChanged {
		t.Errorf("the needs are %+v", needs)
	}
}

func TestDoctorWaitsForAStartRatherThanDoublingIt(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"slow": s.Fake("slow", "--hold", "go"), "cold": s.Fake("cold").With("startup", "lazy")})
	s.Trust()
	s.Connect()
	s.AwaitState("slow", api.StateConnecting)
	doctor := s.Command("doctor")
	s.Check(doctor.Start())
	s.AwaitReceived("cold", "tools/list", 1) // servers are checked side by side
	s.Release("go")
	if s.Check(doctor.Wait()); len(s.Journal("slow").Starts) != 1 {
		t.Errorf("the starts are %v", s.Journal("slow").Starts)
	}
}

func TestDoctorReportsTheEndOfAStartThatItWaitedFor(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"slow": s.Fake("slow", "--hold", "go", "--stderr", "no database").With("protocol", rig.OldEra)})
	s.Connect()
	s.Eventually("the server to say why", func() bool { return strings.Contains(s.Must("logs", "slow"), "no database") })
	s.Kill(s.Journal("slow").Starts[0])
	s.Eventually("the next start", func() bool { return len(s.Journal("slow").Starts) == 2 })
	if prints(s, "doctor", 1, "no database"); len(s.Journal("slow").Starts) != 2 {
		t.Errorf("the starts are %v", s.Journal("slow").Starts)
	}
}
