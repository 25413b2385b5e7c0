package resolve

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/state"
)

type fixture struct {
	*Resolver
	t        *testing.T
	registry *registry.Registry
}

// newFixture has one global entry.
func newFixture(t *testing.T, entry string) *fixture {
	dirs := state.DirsAt(t.TempDir())
	t.Setenv("SHELL", "no-shell")
	login := environ.ReadLogin(dirs)
	t.Cleanup(login.Close)
	err := errors.Join(os.MkdirAll(dirs.Config, 0o700), os.WriteFile(filepath.Join(dirs.Config, "mcp.json"), []byte(`{"a": `+entry+`}`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	configs := registry.Open(dirs)
	t.Cleanup(func() { _ = configs.Close() })
	return &fixture{New(dirs, login, nil), t, configs}
}

func (f *fixture) resolve(root string, env ...string) *Server {
	project := f.registry.Effective(root)
	return f.For(project, &Caller{Dir: root, Env: env, Session: "one"}).Resolve(project.Rows[0])
}

func TestWhichVariablesSplitAServer(t *testing.T) {
	const unknown, memory, remote = `{"command": "a"}`, `{"command": "mcp-server-memory"}`, `{"url": "https://example.com/mcp"}`
	for _, c := range []struct {
		entry, variable string
		splits          bool
	}{
		{unknown, "AWS_PROFILE", true}, {unknown, "SHLVL", false}, {unknown, "KITTY_PID", false},
		{`{"command": "a", "env": {"AWS_PROFILE": "fixed"}}`, "AWS_PROFILE", false},
		{memory, "AWS_PROFILE", false}, {memory, "MEMORY_FILE_PATH", true}, {memory, "HTTPS_PROXY", true},
		{remote, "AWS_PROFILE", false}, {remote, "NODE_EXTRA_CA_CERTS", true},
	} {
		f := newFixture(t, c.entry)
		one, other := f.resolve("", c.variable+"=/1"), f.resolve("", c.variable+"=/2")
		if splitBy := SplitBy([]*Server{one, other}); (one.Key != other.Key) != c.splits || slices.Equal(splitBy, []string{c.variable}) != c.splits {
			t.Errorf("%s with %s: the keys are %v and %v, split by %v", c.entry, c.variable, one.Key, other.Key, splitBy)
		}
		if !c.splits && c.entry != remote && !slices.Equal(one.Environment(), other.Environment()) {
			t.Errorf("%s would start with the %s of whoever came first", c.entry, c.variable)
		}
	}
}

func TestAServerRunsAcrossProjectsOnlyIfItExpandsAlikeInAll(t *testing.T) {
	for entry, across := range map[string]bool{
		`{"command": "mcp-server-memory"}`: true,
		`{"command": "mcp-server-memory", "env": {"MEMORY_FILE_PATH": "${workspaceFolder}/memory.jsonl"}}`: false,
		`{"command": "mcp-server-filesystem", "args": ["."]}`:                                              false,
		`{"command": "a", "acrossProjects": true}`:                                                         true,
	} {
		f := newFixture(t, entry)
		if one, other := f.resolve(t.TempDir()), f.resolve(t.TempDir()); one.Err != nil || (one.Key == other.Key) != across {
			t.Errorf("%s has the keys %v and %v (%v)", entry, one.Key, other.Key, one.Err)
		}
	}
}

func TestWhatAServerHasShownOutlastsTheDaemon(t *testing.T) {
	f := newFixture(t, `{"command": "a"}`)
	s := f.resolve("")
	if err := errors.Join(f.Remember(s, "", &catalog.Catalog{}), f.NoteStrayQuestion(s)); err != nil || !f.HasNewSigns(s) {
		t.Fatalf("nothing was learnt: %v", err)
	}
	f.Resolver = New(f.dirs, f.login, nil)
	if got := f.resolve("").Sharing; got.Scope != config.ScopeSession || got.Why != api.WhyStrayQuestion {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptIsCodeAndADatabaseIsNot(t *testing.T) {
	folder := t.TempDir()
	f := newFixture(t, `{"command": "node", "args": ["server.js", "notes.db"], "cwd": "`+filepath.ToSlash(folder)+`"}`)
	for file, isCode := range map[string]bool{"notes.db": false, "server.js": true} {
		before := f.resolve("")
		if err := os.WriteFile(filepath.Join(folder, file), []byte("changed"), 0o600); err != nil {
			t.Fatal(err)
		}
		if now := f.resolve(""); now.Supersedes(before) != isCode || now.KeepingCodeOf(before).Key != before.Key {
			t.Errorf("after a change of %s, %v became %v", file, before.Key, now.Key)
		}
	}
}

func TestAServerWhoseCallsMustNotOverlapIsNotSplitBySubfolder(t *testing.T) {
	for entry, want := range map[string]bool{
		`{"command": "npx", "args": ["@modelcontextprotocol/server-filesystem", "."]}`:                                                  true,
		`{"command": "npx", "args": ["@modelcontextprotocol/server-memory"], "env": {"MEMORY_FILE_PATH": "${workspaceFolder}/m.json"}}`: false,
		`{"command": "uvx", "args": ["mcp-server-git"]}`:                                                                                false,
	} {
		f := newFixture(t, entry)
		root, _ := filepath.EvalSymlinks(t.TempDir())
		below := filepath.Join(root, "pkg")
		if err := os.Mkdir(below, 0o700); err != nil {
			t.Fatal(err)
		}
		project := f.registry.Effective(root)
		in := func(dir string) *Server {
			return f.For(project, &Caller{Dir: dir, Agent: "codex"}).Resolve(project.Rows[0])
		}
		if split := in(root).Key != in(below).Key; split != want || in(below).Err != nil {
			t.Errorf("%s: split %v, %v", entry, split, in(below).Err)
		}
	}
}
