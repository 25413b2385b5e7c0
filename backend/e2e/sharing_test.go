package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/e2e/rig"
)

func wired(s *rig.Sandbox, server string) *rig.Session {
	return s.Connect("--agent", "codex", "--server", server)
}

func TestRule1_NoAgentGetsAnothersVariables(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	prod := s.With("AWS_PROFILE=prod", "TMUX_PANE=%1").Connect()
	dev, alsoDev := s.With("AWS_PROFILE=dev", "TMUX_PANE=%2").Connect(), s.With("AWS_PROFILE=dev", "TMUX_PANE=%3").Connect()
	if variable(prod, "a", "AWS_PROFILE") != "prod" || variable(dev, "a", "AWS_PROFILE") != "dev" {
		t.Error("an agent got another's profile")
	}
	if dev.PID("a") != alsoDev.PID("a") || variable(dev, "a", "TMUX_PANE") != "" {
		t.Error("a terminal's own variable splits the server, or reaches it")
	}
	if said := prints(s, "list", 0, "differ in AWS_PROFILE."); strings.Contains(said+s.Must("status", "--json"), "=prod") {
		t.Errorf("a value is shown: %s", said)
	}
}

func TestRule1_AWiredAgentsServerRunsInTheSubfolderWhereTheAgentWorks(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a"), "chosen": s.Fake("chosen").With("scope", "project"), "reads": s.Fake("reads", "--read-only")})
	s.Trust()
	subfolder := filepath.Join(s.Project, "pkg")
	s.Check(os.Mkdir(subfolder, 0o700))
	below := s.In(subfolder)
	got := []string{wired(s, "a").Text("cwd", nil), wired(below, "a").Text("cwd", nil), wired(below, "chosen").Text("cwd", nil), below.Connect().Text("a__cwd", nil)}
	if !slices.Equal(got, []string{s.Project, subfolder, s.Project, s.Project}) {
		t.Errorf("the servers run in %q", got)
	}
	atTop, first, second := wired(s, "reads").Text("pid", nil), wired(below, "reads").Text("pid", nil), wired(below, "reads").Text("pid", nil)
	if atTop == first || first != second || !slices.Equal(s.Server("reads").SplitBy, []string{"PWD"}) {
		t.Errorf("a shared server runs as %s, %s and %s: %s", atTop, first, second, s.JSON(s.Server("reads")))
	}
}

func TestRule1_AServerWhoseToolsShowStateIsNotSharedEvenAtItsFirstStart(t *testing.T) {
	t.Parallel()
	s := withFake(t, "--selects", "--hold", "go")
	s.StartDaemon()
	agents := []*rig.Session{s.Dial(), s.Dial()}
	var calls []int64
	for i, agent := range agents {
		agent.Start("initialize", rig.Object{"protocolVersion": rig.OldEra, "capabilities": rig.Object{}, "clientInfo": rig.Object{"name": "test-agent"}})
		calls = append(calls, agent.StartCall("a__select", rig.Object{"text": fmt.Sprint("branch ", i)}))
	}
	s.AwaitSessions(2)
	s.Release("go")
	for i, agent := range agents {
		if before := agent.Await(calls[i]).Text(); before != "nothing" || agent.Text("a__selection", nil) != fmt.Sprint("branch ", i) {
			t.Errorf("agent %d met the selection %q", i, before)
		}
	}
	if row := s.Server("a"); row.Scope != "session" || row.Why != api.WhyStateTool || !strings.Contains(s.Must("list"), `"select"`) {
		t.Errorf("the row is %s", s.JSON(row))
	}
}

func TestAWiredAgentSharesOnlyWhatIsSafeAndIsOfferedTheRest(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"reader": s.Fake("reader", "--read-only"), "writer": s.Fake("writer")})
	readers, writers := []*rig.Session{wired(s, "reader"), wired(s, "reader")}, []*rig.Session{wired(s, "writer"), wired(s, "writer")}
	shared := func(agents []*rig.Session) bool { return agents[0].Text("pid", nil) == agents[1].Text("pid", nil) }
	if !shared(readers) || shared(writers) || len(s.Status().Sessions) != 2 {
		t.Fatalf("the status is %s", s.JSON(s.Status()))
	}
	prints(s, "status", 0, "`mcpool set writer scope=project` saves")
	rig.Call(s, api.Set, api.SetRequest{ServerRef: s.Ref("writer"), Choices: s.Server("writer").Share.Choices})
	if !shared(writers) || s.Server("writer").Share != nil {
		t.Error("the offer changed nothing")
	}
}

func TestAServerThatRunsAcrossProjectsSeesNone(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	other := s.In(s.NewProject("other"))
	s.Trust()
	here, there := s.Connect(), other.Connect()
	if here.PID("a") == there.PID("a") {
		t.Fatal("projects share an unknown server unasked")
	}
	prints(s, "status", 0, "`mcpool set a acrossProjects=true` saves")
	s.Must("set", "a", "acrossProjects=true")
	s.Eventually("one process for both", func() bool { return here.PID("a") == there.PID("a") })
	folder := here.Text("a__cwd", nil)
	if files, err := os.ReadDir(folder); err != nil || len(files) > 0 || strings.Contains(here.Call("a__roots", nil).Raw, "file:") {
		t.Errorf("it runs in %s, or has roots", folder)
	}
	s.Eventually("it to be counted once", func() bool {
		status := s.Status()
		return status.Totals.Processes == 1 && len(status.Global.Servers[0].Instances) == 1 && status.Global.Servers[0].SharedBy == 2
	})
}

func TestTheRealMemoryServerLosesNoWriteFromTwoProjects(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"memory": s.Real("mcp-server-memory").With("env", rig.Object{"MEMORY_FILE_PATH": filepath.Join(s.Root, "memory.jsonl")})})
	agents := []*rig.Session{wired(s, "memory"), wired(s.In(s.NewProject("worktree")).With("UNRELATED=1"), "memory")}
	var calls []int64
	for i := range 100 {
		entity := rig.Object{"name": fmt.Sprint("entity ", i), "entityType": "test", "observations": []string{}}
		calls = append(calls, agents[i%2].StartCall("create_entities", rig.Object{"entities": []rig.Object{entity}}))
	}
	for i, call := range calls {
		agents[i%2].Await(call)
	}
	if kept := agents[0].Call("read_graph", nil).Get("result.structuredContent.entities.#").Int(); kept != 100 {
		t.Errorf("%d of 100 writes survive, with %s", kept, s.JSON(s.Server("memory")))
	}
}

func TestRule2_AServerRunsOnlyFromItsFirstCallUntilItIsIdle(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"reader": s.Fake("reader", "--read-only"), "holder": s.Fake("holder")})
	s.Connect().Tools()
	s.Must("quit")
	s.Settings("[mcp.project]\nidle_ttl_secs = 1\n")

	agent := s.Connect()
	if tools := agent.Tools(); !slices.Contains(tools, "reader__pid") || s.Status().Totals.Processes > 0 {
		t.Fatalf("with the tools %v, the status is %s", tools, s.JSON(s.Status()))
	}
	holder := agent.PID("holder")
	s.AwaitGone(agent.PID("reader"))
	if reply := agent.Call("reader__pid", nil); reply.Get("result.content.#").Int() != 1 || !rig.Alive(holder) {
		t.Errorf("a server that may hold state has gone to sleep, or one without has a notice: %s", reply.Raw)
	}
	agent.Close()
	s.AwaitGone(holder)
}

func TestTheFirstResultAfterACrashSaysThatStateWasLost(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	agent, newcomer := s.Connect(), s.Connect()
	agent.PID("a")
	agent.Call("a__crash", nil)
	blocks := func(c *rig.Session) int64 { return c.Call("a__count", nil).Get("result.content.#").Int() }
	if got := []int64{blocks(newcomer), blocks(agent), blocks(agent)}; !slices.Equal(got, []int64{1, 2, 1}) {
		t.Errorf("the results have %v blocks", got)
	}
}

func TestANewSessionGetsChangedCodeAndAnOldOneKeepsItsState(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	script := filepath.Join(s.Folder("bin"), "server.sh")
	release := func(tools int) {
		s.Write(script, fmt.Sprintf("exec %s --tools %d # %s", rig.FakeServer(t), tools, strings.Repeat("x", tools)))
	}
	release(0)
	s.Global(rig.Servers{"a": {"command": "sh", "args": []string{script}}})
	old := s.Connect()
	pid := old.PID("a")
	if release(1); !slices.Contains(s.Connect().Tools(), "a__tool_0") || old.PID("a") != pid {
		t.Error("the new session has the old tools, or the old one lost its process")
	}
	s.Must("quit")
	if release(2); !slices.Contains(s.Connect().Tools(), "a__tool_1") {
		t.Error("after a change while the pool was down, the first list has the old tools")
	}
}

func TestANewFolderAtAProjectsPathGetsANewProcess(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	s.Trust()
	first := s.Connect()
	first.PID("a")
	s.Check(os.Rename(s.Project, s.Project+"-aside"))
	s.Check(os.MkdirAll(filepath.Join(s.Project, ".git"), 0o700))
	if folder := s.Connect().Text("a__cwd", nil); folder != s.Project {
		t.Errorf("the server works in %s", folder)
	}
}

func TestAnAgentFollowsItsRootsIntoAWorktreeWithoutLosingACall(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	worktree := s.NewProject("worktree")
	s.Trust()
	s.In(worktree).Trust()
	agent := s.With("CLAUDE_PROJECT_DIR="+s.Project).Dial("--agent", "claude-code", "--server", "a")
	agent.Greet(rig.OldEra, rig.Object{"roots": rig.Object{"listChanged": true}})
	answer := func(folder string) {
		root := url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}
		agent.Reply(agent.Next("roots/list"), rig.Object{"roots": []rig.Object{{"uri": root.String()}}})
	}
	running := agent.StartCall("block", rig.Object{"key": "go"})
	answer(s.Project)
	s.AwaitReceived("a", "tools/call", 1)

	agent.Notify("notifications/roots/list_changed", nil)
	answer(worktree)
	s.Eventually("the move", func() bool { return agent.Call("cwd", nil).Get("result.content.0.text").Str == worktree })
	if s.Release("go"); agent.Await(running).Failed() {
		t.Error("the move cut a call")
	}
}

func TestOnlyAServerThatIsHeldBackLeadsToTrust(t *testing.T) {
	t.Parallel()
	s := withFake(t)
	agent := s.Connect()
	if agent.Tools(); len(s.Status().Needs) > 0 {
		t.Errorf("before any call, the needs are %+v", s.Status().Needs)
	}
	if reply := agent.Call("a__echo", rig.Object{"text": "fine"}); reply.Get("result.content.#").Int() != 1 || len(s.Status().Needs) > 0 {
		t.Errorf("a call that worked gave %s, or led to a need", reply.Raw)
	}
	reply := agent.Call("a__fail", rig.Object{"text": "not a git repository"})
	if needs := s.Status().Needs; !strings.Contains(reply.Get("result.content.1.text").Str, "mcpool trust") || len(needs) != 1 || needs[0].Action.Kind != api.ActionTrust {
		t.Errorf("the model got %s, and the user %+v", reply.Raw, needs)
	}
}
