package session

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"weak"

	"mcpool/backend/api"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/mcp/upstream"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/history"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/policy"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/internal/servers/serverlog"
)

// staged is lazy, so that these tests see what would run and start nothing.
const staged = `{"db": {"command": "db", "startup": "lazy", "env": {"STAGE": "${STAGE}"}}, "docs": {"command": "docs", "startup": "lazy"}}`

type fixture struct {
	*Hub
	t    *testing.T
	dirs state.Dirs
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dirs: state.DirsAt(t.TempDir())}
	f.put(filepath.Join(f.dirs.Config, "mcp.json"), staged)
	t.Setenv("SHELL", "no-shell")
	login := environ.ReadLogin(f.dirs)
	t.Cleanup(login.Close)
	registry := registry.Open(f.dirs)
	t.Cleanup(func() { _ = registry.Close() })
	calls := history.Open(f.dirs, nil)
	t.Cleanup(calls.Close)
	f.Hub = New(t.Context(), Parts{
		Dirs: f.dirs, Registry: registry, Resolver: resolve.New(f.dirs, login, nil), Policy: policy.Open(f.dirs), History: calls,
		Starter: &launch.Starter{Logs: serverlog.NewStore(t.TempDir(), nil)}, Introduced: func(string) {},
	})
	return f
}

// restart replaces the hub as an upgrade does, which closes these attachments.
func (f *fixture) restart(attachments ...*Attachment) {
	f.Close()
	for _, a := range attachments {
		a.Close()
	}
	f.Hub = New(f.t.Context(), f.Parts)
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) put(path, text string) {
	f.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f.check(os.WriteFile(path, []byte(text), 0o600))
}

func (f *fixture) newProject() string {
	dir := f.t.TempDir()
	f.put(filepath.Join(dir, ".git"), "")
	root, err := f.Locate(dir)
	f.check(err)
	return root
}

// connect attaches an agent that has these roots.
func (f *fixture) connect(request api.ConnectRequest, roots ...string) *Attachment {
	f.t.Helper()
	a, err := f.Attach(request)
	f.check(err)
	a.Greet(upstream.Agent{}, true)
	a.Greet(upstream.Agent{Roots: upstream.RootsOf(roots...)}, false)
	return a
}

func in(dir string, env ...string) api.Origin { return api.Origin{Dir: dir, Env: env} }

func (f *fixture) sessionCount() (count int) {
	for _, snap := range f.Snapshots() {
		count += len(snap.Sessions)
	}
	return count
}

// expectShown checks the environment with which the project's server is shown and started from the window.
func (f *fixture) expectShown(root, want string) {
	f.t.Helper()
	if db := resolve.Named(f.snapshot(f.project(root)).Servers, "db"); db.Launch == nil || db.Launch.Env[0] != want {
		f.t.Errorf("want %s, but the project shows %+v", want, db)
	}
}

func TestTheWindowShowsAProjectAsItsLatestAgentRunsIt(t *testing.T) {
	f := newFixture(t)
	root := f.newProject()
	open := func() {
		_, err := f.Open(in(root, "STAGE=window"))
		f.check(err)
	}
	open()
	f.expectShown(root, "STAGE=window")
	f.connect(api.ConnectRequest{Origin: in(root, "STAGE=agent")}).Close()
	open()
	f.expectShown(root, "STAGE=agent")
}

func TestTheFolderThatAnAgentStartedInKeepsNothingOfIt(t *testing.T) {
	f := newFixture(t)
	used, unused, actual := f.newProject(), f.newProject(), f.newProject()
	f.connect(api.ConnectRequest{Origin: in(used, "STAGE=resident")}).Close()
	f.connect(api.ConnectRequest{Origin: in(used, "STAGE=stranger"), FollowRoots: true}, actual)
	f.connect(api.ConnectRequest{Origin: in(unused, "STAGE=stranger"), FollowRoots: true}, actual)
	f.expectShown(used, "STAGE=resident")
	f.expectShown(actual, "STAGE=stranger")
	if f.project(unused) != nil {
		t.Error("the folder has become a project")
	}
}

func TestOneAgentsConnectionsAreOneSessionUntilAServerRepeats(t *testing.T) {
	f := newFixture(t)
	root, other := f.newProject(), f.newProject()
	connect := func(dir, server string, pid int) string {
		return f.connect(api.ConnectRequest{Origin: in(dir), Server: server, Agent: "codex", AgentProcess: api.Process{PID: pid}}).SessionID()
	}
	first := connect(root, "db", 100)
	for name, id := range map[string]string{
		"another process": connect(root, "docs", 200), "another project": connect(other, "docs", 100), "the same server": connect(root, "db", 100),
	} {
		if id == first {
			t.Errorf("a connection from %s has joined the session", name)
		}
	}
	if connect(root, "docs", 100) != first {
		t.Error("the agent's connection for another server is a session of its own")
	}
}

func TestAnAgentsConnectionsMeetAgainInTheProjectOfItsRoots(t *testing.T) {
	f := newFixture(t)
	request, worktree := api.ConnectRequest{Origin: in(f.newProject()), FollowRoots: true, AgentProcess: api.Process{PID: 100}}, f.newProject()
	for _, request.Server = range []string{"db", "docs"} {
		f.connect(request, worktree)
	}
	if snaps := f.Snapshots(); len(snaps) != 1 || snaps[0].Config.Root != worktree || len(snaps[0].Sessions) != 1 {
		t.Errorf("got %+v", snaps)
	}
}

func TestANamedSessionThatFollowedRootsIsRejoinedFromWhereItBegan(t *testing.T) {
	f := newFixture(t)
	request, actual := api.ConnectRequest{Origin: in(f.newProject()), Session: "review", FollowRoots: true}, f.newProject()
	f.restart(f.connect(request, actual))
	if root := f.connect(request).session.Load().project.Load().root; root != actual {
		t.Errorf("the session is in %s", root)
	}
}

func TestJoiningNeverOpensASession(t *testing.T) {
	f := newFixture(t)
	request := api.ConnectRequest{Session: "acp-1", Join: true}
	if _, err := f.Attach(request); !api.HasCode(err, api.CodeNotFound) {
		t.Fatalf("got %v", err)
	}
	_, _, end, err := f.Host(api.HostRequest{ID: "acp-1"})
	f.check(err)
	joined := f.connect(request)
	end()
	<-joined.Done()
}

func TestASessionOpenedInATurnKeepsItsServersUntilThatTurnEnds(t *testing.T) {
	f := newFixture(t)
	root := f.newProject()
	id, _, _, err := f.Host(api.HostRequest{Origin: in(root, "STAGE=a"), ID: "acp-1", InTurn: true})
	f.check(err)
	agent := f.connect(api.ConnectRequest{Session: id, Join: true})
	f.put(filepath.Join(f.dirs.Config, "mcp.json"), "{}")
	f.Registry.Refresh(root)
	end, err := f.BeginTurn(id)
	f.check(err)
	if agent.Server("db") == nil {
		t.Error("the server went in mid-turn")
	}
	if end(); agent.Server("db") != nil {
		t.Error("the server outlasts the turn")
	}
}

func TestSessionsAndProjectsThatComeAndGoLeaveLittleBehind(t *testing.T) {
	f := newFixture(t)
	root := f.newProject()
	var sessions []weak.Pointer[session]
	for i := range 50 {
		a := f.connect(api.ConnectRequest{Origin: in(root, "STAGE="+strconv.Itoa(i))})
		sessions = append(sessions, weak.Make(a.session.Load()))
		a.Close()
	}
	runtime.GC()
	for i, s := range sessions {
		if s.Value() != nil {
			t.Errorf("session %d is still in memory", i)
		}
	}
	if instances := f.Pool.Instances(pool.Owner{Project: root}); len(instances) > 0 {
		t.Errorf("%d instances are left", len(instances))
	}

	most := f.Registry.Settings().MaxProjects + maxDormant + 1
	for range most + 1 {
		f.connect(api.ConnectRequest{Origin: in(f.newProject())}).Close()
	}
	if projects := f.Snapshots(); len(projects) != most || f.project(root) != nil {
		t.Errorf("%d projects are left, and the first is %v", len(projects), f.project(root))
	}

	var together []*Attachment
	for range most {
		together = append(together, f.connect(api.ConnectRequest{Origin: in(f.newProject())}))
	}
	for _, a := range together {
		a.Close()
	}
	if f.releaseUnused(); len(f.Snapshots()) != most {
		t.Errorf("%d projects are left of agents that went together", len(f.Snapshots()))
	}
}

func TestAProjectWhoseFolderHangsDelaysNoOther(t *testing.T) {
	f := newFixture(t)
	hung, other := f.newProject(), f.newProject()
	stuck := f.connect(api.ConnectRequest{Origin: in(hung, "STAGE=a")})
	p := f.enter(hung) // as a change does while it waits for the folder
	f.put(filepath.Join(f.dirs.Config, "mcp.json"), `{"new": {"command": "new", "startup": "lazy"}}`)

	agent := f.connect(api.ConnectRequest{Origin: in(other)})
	if len(agent.View().Servers) != 1 || len(stuck.View().Servers) != 2 || len(f.Snapshots()) != 2 {
		t.Errorf("the views are %+v and %+v", agent.View(), stuck.View())
	}
	agent.Close()
	p.changing.Unlock()
	if f.Registry.Refresh(hung); stuck.Server("new") == nil {
		t.Error("the change never reached the project")
	}
}
