package config

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// untrustedContext has a project that is one folder of a repository, with a program in bin, and a link to it outside.
func untrustedContext(t *testing.T) (c Context, link string) {
	t.Helper()
	root := realPath(t.TempDir())
	c = Context{Project: filepath.Join(root, "a repo", "app"), Home: filepath.Join(root, "home"), EmptyDir: filepath.Join(root, "empty")}
	for _, file := range []string{"a repo/.git/HEAD", "a repo/app/bin/tool", "a repo/app/.env", "home/bin/tool", "home/bin/other"} {
		write(t, filepath.Join(root, file), "")
	}
	write(t, filepath.Join(c.Home, "own.env"), "A=${workspaceFolder}\nNODE_OPTIONS=--require ${A}/x.js\nA=\n")
	link = filepath.Join(root, "link")
	if err := errors.Join(os.Symlink(c.Project, link), os.Symlink(c.Home, filepath.Join(c.Project, "out"))); err != nil {
		t.Fatal(err)
	}
	c.Env = []string{"PWD=" + link, "INIT_CWD=" + c.Project}
	return c, link
}

func pathList(folders ...string) string { return strings.Join(folders, string(os.PathListSeparator)) }

func TestPromise1_AGlobalServerWaitsForTrustIfItWouldLoadFromTheProject(t *testing.T) {
	c, link := untrustedContext(t)
	own, bin := filepath.Join(c.Home, "bin"), filepath.Join(c.Project, "bin")
	for _, held := range []struct{ entry, inherited, names string }{
		{`"command": "./run"`, "", "command"},
		{`"command": "${workspaceFolder}/run"`, "", "command"},
		{`"command": "${VENV}/bin/python"`, "VENV=" + c.Project, "command"},
		{`"command": "tool"`, "PATH=" + pathList(bin, own), "command"},
		{`"command": "tool"`, "PATH=" + pathList("bin", own), "command"},
		{`"command": "tool"`, "PATH=" + filepath.Join(link, "bin"), "command"},
		{`"command": "node", "args": ["${workspaceFolder}/x.js"]`, "", "argument 1"},
		{`"command": "node", "args": ["-e", "--require=${CLAUDE_PROJECT_DIR}/x.js"]`, "", "argument 2"},
		{`"command": "node", "args": ["${PWD}/x.js"]`, "", "argument 1"},
		{`"command": "node", "args": ["${NONE:-${INIT_CWD}}/x.js"]`, "", "argument 1"},
		{`"command": "sh", "args": ["-c", "cd ${workspaceFolder} && npx x"]`, "", "argument 2"},
		{`"command": "uvx", "args": ["--directory", "${workspaceFolder}", "mcp-server-git"]`, "", "argument 2"},
		{`"command": "node", "args": ["${workspaceFolder}/node_modules/@modelcontextprotocol/server-filesystem/index.js"]`, "", "argument 1"},
		{`"command": "x", "env": {"PYTHONPATH": "${workspaceFolder}"}`, "", "PYTHONPATH"},
		{`"command": "x", "env": {"PATH": "${PATH}"}`, "PATH=" + pathList(own, bin), "PATH"},
		{`"command": "x", "envFile": ".env"`, "", "envFile"},
		{`"command": "x", "envFile": "${PWD}/.env"`, "", "envFile"},
		{`"command": "x", "envFile": "~/own.env"`, "", "NODE_OPTIONS"},
		{`"command": "x"`, "NODE_OPTIONS=--import file://" + strings.ReplaceAll(c.Project, " ", "%20") + "/x.js", "NODE_OPTIONS"},
		{`"command": "x"`, "BASH_ENV=" + filepath.Join(link, "out", "rc"), "BASH_ENV"},
		{`"command": "x"`, "KUBECONFIG=" + filepath.Join(filepath.Dir(c.Project), "kube.yaml"), "KUBECONFIG"},
		{`"command": "npx", "args": ["@modelcontextprotocol/server-memory"]`, "LD_PRELOAD=" + filepath.Join(bin, "x.so"), "LD_PRELOAD"},
	} {
		c := c
		c.Env = append(slices.Clip(c.Env), held.inherited)
		entry := entryOf(t, Common, "{"+held.entry+"}")
		if _, err := entry.Expand(c); !errors.Is(err, ErrNeedsTrust) || !strings.Contains(err.Error(), held.names) {
			t.Errorf("%+v: got %v", held, err)
		}
		c.Trusted = true
		if _, err := entry.Expand(c); err != nil {
			t.Errorf("%+v, once trusted: %v", held, err)
		}
	}
	if _, err := entryOf(t, Mogick, `{"command": ["bin/run"]}`).Expand(c); !errors.Is(err, ErrNeedsTrust) {
		t.Errorf("Mogick's relative command: got %v", err)
	}
}

func TestPromise1_AHostsPathsIntoTheProjectWaitForTrust(t *testing.T) {
	c, _ := untrustedContext(t)
	entry := entryOf(t, Common, string(Encode(map[string]any{"command": "node", "args": []string{filepath.Join(c.Project, "x.js")}})))
	if _, err := entry.Expand(c); err != nil {
		t.Errorf("a path that the user spelled out: %v", err)
	}
	entry.Source, entry.Dialect = SourceHost, ACP
	if _, err := entry.Expand(c); !errors.Is(err, ErrNeedsTrust) {
		t.Errorf("the same path from a host: %v", err)
	}
}

func TestPathsThatAreOnlyDataNeedNoTrust(t *testing.T) {
	c, _ := untrustedContext(t)
	files := expand(t, entryOf(t, Common, `{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "${workspaceFolder}"]}`), c)
	const memory = `"command": "npx", "args": ["@modelcontextprotocol/server-memory"]`
	written := expand(t, entryOf(t, Common, `{`+memory+`, "env": {"MEMORY_FILE_PATH": "${workspaceFolder}/m.json"}}`), c)
	file := "MEMORY_FILE_PATH=" + c.Project + "/m.json"
	c.Env = []string{file, "KUBECONFIG=" + c.Project + "/unread"}
	inherited := expand(t, entryOf(t, Common, `{`+memory+`}`), c).Inherit(c.Env)
	if diff := cmp.Diff([]string{c.Project, file, file}, slices.Concat(files.Args[2:], written.Env, inherited)); diff != "" {
		t.Error(diff)
	}
}

func TestPromise1_AGlobalServerInheritsNoPathIntoTheProject(t *testing.T) {
	c, link := untrustedContext(t)
	own, sibling := filepath.Join(c.Home, "bin"), "NEXT_DOOR="+filepath.Dir(c.Project)+"-two"
	c.Env = append(c.Env, sibling, "ANY_NAME="+c.Project, "VIRTUAL_ENV="+filepath.Join(c.Project, ".venv"),
		"PATH="+pathList(filepath.Join(link, "bin"), own), "PYTHONPATH="+c.Project)
	entry := entryOf(t, Common, `{"command": "other"}`)
	for _, c := range []Context{c, c.Anywhere()} {
		if diff := cmp.Diff([]string{sibling, "PATH=" + own}, expand(t, entry, c).Inherit(c.Env)); diff != "" {
			t.Error(diff)
		}
	}
	if c.Trusted = true; !slices.Equal(expand(t, entry, c).Inherit(c.Env), c.Env) {
		t.Error("a trusted project lost variables")
	}
}

func TestAFolderAboveHomeDoesNotClaimIt(t *testing.T) {
	c, _ := untrustedContext(t)
	c.Project, c.Env = filepath.Dir(c.Home), []string{"HOME=" + c.Home}
	if got := expand(t, entryOf(t, Common, `{"command": "${HOME}/bin/tool"}`), c).Inherit(c.Env); !slices.Equal(got, c.Env) {
		t.Errorf("got %v", got)
	}
}

func TestAGlobalServerStartsOutsideAnUntrustedProject(t *testing.T) {
	c, _ := untrustedContext(t)
	for keys, want := range map[string]string{
		``: c.EmptyDir, `"cwd": "bin"`: c.EmptyDir, `"cwd": "${workspaceFolder}"`: c.EmptyDir, `"cwd": "${PWD}"`: c.EmptyDir,
		`"cwd": "${INIT_CWD}/bin"`: c.EmptyDir, `"cwd": "${NONE:-${workspaceFolder}}"`: c.EmptyDir, `"cwd": "~"`: c.Home,
	} {
		if launch := expand(t, entryOf(t, Common, `{"command": "npx", `+keys+`}`), c); launch.Dir != want || launch.Root != c.Project {
			t.Errorf("%s starts in %s with the root %s", keys, launch.Dir, launch.Root)
		}
	}
}

func TestAServerThatOnlyReadsItsFolderNeedsNoTrust(t *testing.T) {
	c, _ := untrustedContext(t)
	if dir := expand(t, entryOf(t, Common, `{"command": "mcp-server-git"}`), c).Dir; dir == c.Project {
		t.Error("it starts in a folder that is no checkout's top")
	}
	shim := filepath.Join(c.Home, "shims", "uvx")
	if err := errors.Join(os.Mkdir(filepath.Join(c.Project, ".git"), 0o700), os.Mkdir(filepath.Dir(shim), 0o700), os.WriteFile(shim, nil, 0o700)); err != nil {
		t.Fatal(err)
	}
	files := expand(t, entryOf(t, Common, `{"command": "npx", "args": ["@modelcontextprotocol/server-filesystem", "."]}`), c)
	if files.Dir == c.Project || files.Args[1] != c.Project {
		t.Errorf("the filesystem server starts in %s with %v", files.Dir, files.Args)
	}
	c.Env = append(c.Env, `AGENT_LAUNCH={"cwd":`+string(Encode(c.Project))+`}`)
	for keys, inProject := range map[string]bool{
		`"command": "uvx", "args": ["mcp-server-git", "--repository", "."]`:            true,
		`"command": "mcp-server-git"`:                                                  true,
		`"command": "mcp-server-git", "env": {"PYTHONPATH": "src"}`:                    false,
		`"command": "uvx", "args": ["--with-requirements", "r.txt", "mcp-server-git"]`: false,
		`"command": "~/shims/uvx", "args": ["mcp-server-git"]`:                         false,
		`"command": "uv", "args": ["run", "mcp-server-git"]`:                           false,
		`"command": "pipx", "args": ["run", "mcp-server-git"]`:                         false,
		`"command": "python", "args": ["-m", "mcp_server_git"]`:                        false,
	} {
		if dir := expand(t, entryOf(t, Common, `{`+keys+`}`), c).Dir; dir == c.Project != (inProject && runtime.GOOS != "windows") {
			t.Errorf("%s starts in %s", keys, dir)
		}
	}
}

// An agent that is started from a desktop icon may have a folder such as System32 for its project.
func TestWhatTheLoginEnvironmentNamesIsTheUsersOwnInAnyProject(t *testing.T) {
	c, _ := untrustedContext(t)
	bin := filepath.Join(c.Project, "bin")
	c.Login = []string{"PATH=" + bin, "COMSPEC=" + filepath.Join(bin, "tool")}
	c.Env = []string{"PATH=" + pathList(filepath.Join(c.Project, "other"), bin), c.Login[1]}
	launch := expand(t, entryOf(t, Common, `{"command": "tool", "args": ["${COMSPEC}"]}`), c)
	if diff := cmp.Diff(c.Login, launch.Inherit(c.Env)); diff != "" {
		t.Error(diff)
	}
}

func TestRelativeDataFollowsTheAgentIntoASubfolderUnlessThatPosesAsARepository(t *testing.T) {
	c, _ := untrustedContext(t)
	c.Subfolder = filepath.Join(c.Project, "pkg", "api")
	write(t, filepath.Join(c.Subfolder, "main.go"), "")
	entry := entryOf(t, Common, `{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "."]}`)
	if launch := expand(t, entry, c); launch.Args[2] != c.Subfolder || launch.Dir != c.EmptyDir {
		t.Errorf("it gets %q in %s", launch.Args, launch.Dir)
	}
	write(t, filepath.Join(c.Project, "pkg", "HEAD"), "ref: refs/heads/main")
	if launch := expand(t, entry, c); launch.Args[2] != c.Project {
		t.Errorf("it gets %q", launch.Args)
	}
}
