package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/e2e/rig"
)

// prints runs a command line of plain words, which has to end with that status and print each of the texts.
func prints(s *rig.Sandbox, line string, status int, texts ...string) string {
	s.T.Helper()
	result := s.Run(strings.Fields(line)...)
	output := result.Stdout + result.Stderr
	if result.Code != status {
		s.T.Errorf("mcpool %s: exit status %d, want %d\n%s", line, result.Code, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.T.Errorf("mcpool %s does not print %q:\n%s", line, text, output)
		}
	}
	if strings.Contains(output, "\x1b") {
		s.T.Errorf("mcpool %s sent an escape sequence down a pipe: %q", line, output)
	}
	return output
}

// savedEntry is a server as a config file has it, on one line, or "" where there is none.
func savedEntry(file, name string) string {
	text, _ := os.ReadFile(file)
	return gjson.GetBytes(text, "mcpServers."+name+"|@ugly").Raw
}

func TestAddTakesCommandsAsREADMEsWriteThem(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	repo := s.NewProject("repo")
	local, global := filepath.Join(s.Project, ".mcp.json"), filepath.Join(s.Dirs.Config, "mcp.json")

	prints(s, "mcp add playwright npx @playwright/mcp@latest", 0, "Added playwright", "--isolated")
	prints(s, "/mcp add playwright npx -y @playwright/mcp@latest --global", 0, "hides it")
	s.Must("add", "playwright", "npx", "@playwright/mcp@latest", "-C", repo)
	for file, want := range map[string]string{
		local:                            `{"command":"npx","args":["@playwright/mcp@latest"]}`,
		global:                           `{"command":"npx","args":["-y","@playwright/mcp@latest"]}`,
		filepath.Join(repo, ".mcp.json"): `{"command":"npx","args":["@playwright/mcp@latest"]}`,
	} {
		if got := savedEntry(file, "playwright"); got != want {
			t.Errorf("%s has %s", file, got)
		}
	}
	prints(s, "mcp", 0, "playwright", "cold")
	prints(s, "add playwright no-such-command --scope session", 0, "Replaced", "- npx @playwright/mcp@latest", "went to the server", "not found")

	prints(s, "remove playwright --global", 0, "Removed playwright")
	if savedEntry(global, "playwright") != "" || savedEntry(local, "playwright") == "" {
		t.Error("remove --global did not take the global entry alone")
	}
	prints(s, "remove playwright --global", 1, "playwright")
}

func TestAddNamesWhatAReplacedEntryLosesButNoValue(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"r": s.Fake("r").With("env", rig.Object{"ZONE": "westerly"})})
	s.Local(rig.Servers{"r": s.Fake("r").With("env", rig.Object{"REGION": "westerly", "KEPT": "1"}).With("scope", "session")})
	server := " " + rig.FakeServer(t)
	output := prints(s, "add r -e KEPT=2"+server, 0, "old entry: args, env.REGION, scope\n") // blocked, with the global one in effect
	output += prints(s, "add r -g --json"+server, 0, `"env.ZONE"`)
	if again := prints(s, "add r -e KEPT=3"+server, 0); strings.Contains(output, "westerly") || strings.Contains(again, "Dropped") {
		t.Errorf("got\n%s%s", output, again)
	}
}

func TestReloadAndRemoveReportPlainJSON(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Local(rig.Servers{"a": s.Fake("a")})
	if reloaded := gjson.Parse(s.Must("reload", "--json")); reloaded.Get("project").Str != s.Project || !reloaded.Get("retried").IsArray() {
		t.Errorf("reload prints %s", reloaded)
	}
	if keys := gjson.Get(s.Must("remove", "a", "--json"), "@keys").Raw; keys != `["file"]` {
		t.Errorf("remove prints %s", keys)
	}
}

func TestExceptTakesSpacesAroundItsNames(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a"), "b": s.Fake("b"), "c": s.Fake("c")})
	if tools := strings.Join(s.Connect("--except", "a , b").Tools(), " "); strings.Contains(tools, "a__") || strings.Contains(tools, "b__") || !strings.Contains(tools, "c__") {
		t.Errorf("got %s", tools)
	}
}

func TestPromise9_AddKeepsACredentialOutOfTheProjectUnlessTheUserInsists(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	const token = "hunter2-0123456789abcdef"
	file := filepath.Join(s.Project, ".mcp.json")
	server := " a --env API_TOKEN=" + token + " " + rig.FakeServer(t)

	output := prints(s, "add"+server, 1, "--secrets keychain")
	output += prints(s, "add --secrets keychain"+server, 0, "Stored the secret")
	if saved := savedEntry(file, "a"); strings.Contains(output+saved, token) {
		t.Errorf("the token is in %s, or in\n%s", saved, output)
	}
	prints(s, `call a env {"name":"API_TOKEN"}`, 0, token)

	prints(s, "add --secrets literal"+server, 0)
	if saved := savedEntry(file, "a"); !strings.Contains(saved, token) {
		t.Errorf("the user insisted, and got %s", saved)
	}
	if output := prints(s, "doctor", 0, "credential"); strings.Contains(output, token) {
		t.Errorf("doctor shows the token:\n%s", output)
	}
}

func TestWrongUsageAndStatusStartNoDaemon(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	for line, text := range map[string]string{
		"lsit": "list", "list --nope": "--nope", "logs": "NAME is missing", "secret frob": "frob", "add a": "COMMAND or URL",
		"call a b {oops": "not JSON", "call a b []": "not an object", "setup": "mcpool add", "setup github": "takes no name",
		"connect --server=": "empty", "connect --session=": "empty", "connect --except=": "empty", "connect --except a,": "empty",
		"connect --directory=": "empty", "url --server=": "empty", "url --session=": "empty", "add a b --global -C": "needs a folder",
		"connect --server a --server b": "more than once", "connect --server a --except a": "do not go together",
		"web --port 99999": "from 0 to 65535", "list --json=maybe": "true or false", "add a --max-concurrent-calls 0 b": "from 1 to 64",
		"completion": "SHELL is missing", "completion tcsh": "bash, zsh", "help lsit": "list", "help session frob": "frob",
		"add npx -y foo": "name comes first", "add a 127.0.0.1:9/mcp": "http://",
	} {
		prints(s, line, 2, text)
	}
	prints(s, "list -C nowhere", 1, "nowhere is not a folder")
	prints(s, "status", 3, "not running")
	prints(s, "quit", 0, "not running")
	prints(s, "--version", 0, "mcpool version")
	prints(s, "version", 0, "mcpool version")
	prints(s, "--version --json", 0, `"platform": "`)
	prints(s, "completion bash", 0, "__start_mcpool")
	prints(s, "help session pin", 0, "session pin ID")
	prints(s, "__complete connect --session a --se", 0, "--search")
	prints(s, "add a --help", 0, "Examples:")
	prints(s, "__complete add --scope s", 0, "session")
	if !gjson.Get(prints(s, "schema", 0), "$schema").Exists() {
		t.Error("schema prints no JSON Schema")
	}
	if daemons := s.Daemons(); len(daemons) > 0 {
		t.Errorf("daemons %v were started", daemons)
	}
}

func TestTrustShowsWhatItApprovesAndNeedsYesWithoutATerminal(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Local(rig.Servers{"a": s.Fake("a", "--tools", "1")})
	prints(s, "list", 0, "blocked: untrusted project", "mcpool trust")
	prints(s, "trust", 2, "--journal", "--yes", "@latest")
	prints(s, "call a pid", 1, "untrusted project", "mcpool trust")
	prints(s, "tools a", 1, "mcpool trust")
	prints(s, "doctor", 1, "blocked: a")
	if starts := s.Journal("a").Starts; len(starts) > 0 {
		t.Fatalf("an untrusted server ran: %v", starts)
	}

	prints(s, "trust --yes", 0, "Trusted")
	prints(s, "trust", 0, "nothing has changed")
	prints(s, "call a pid", 0)
	s.Local(rig.Servers{"a": s.Fake("a", "--tools", "2")})
	prints(s, "reload", 0, "blocked: changed since trusted")
	prints(s, "trust --yes --always", 0, `-     "1"`, `+     "2"`, "will run unasked")
	prints(s, "untrust", 0, "no longer trusted")
	prints(s, "call a pid", 1, "untrusted project")
	prints(s.In(s.Home), "trust --yes", 1, "not in a project")
}

func TestTheSampleProjectSharesOneProcessBetweenClients(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	prints(s, "list", 0, "mcpool sample")
	prints(s, "sample", 0, "mcpool trust")
	s = s.In(gjson.Get(s.Must("sample", "--json"), "project").Str)
	s.Must("trust", "--yes")

	s.Connect().Text("notes__add_note", rig.Object{"text": "from an agent"})
	prints(s, "call notes list_notes", 0, "1. from an agent")
	prints(s, "call scratchpad whoami", 0, "alone")
	prints(s, "tools notes", 0, "4 tools", "catch_up", "notes://all")
	prints(s, "tools notes add_note", 0, "text", "string", "required")
	prints(s, "tools notes nope", 1, "mcpool tools notes")
	prints(s, "logs notes", 0, "the sample server is ready")
	prints(s, "status", 0, "1 agent,", "notes", "running")
	prints(s, "__complete logs sc", 0, "notes\nscratchpad\n")
	prints(s, "__complete secret set api-key --server sc", 0, "notes\nscratchpad\n")
	prints(s, "__complete mcp call notes add", 0, "add_note\t")
	prints(s, "doctor", 0, "Everything works")

	prints(s, "quit", 0, "has ended")
	s.Must("__complete", "logs", "")
	prints(s, "status", 3)
}

func TestCallPrintsTextInertAndJSONWhole(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a")})
	prints(s, `call a echo {"n":9007199254740993} --json`, 0, `"n": 9007199254740993`)
	prints(s, `call a fail {"text":"sorry"}`, 1, "sorry")
	prints(s, `call a log {"text":"\u001b]0;title\u0007"}`, 0, "title")
	prints(s, "call a nope", 1, "mcpool tools a")
	prints(s, "call b echo", 1, `"b"`)
	s.Eventually("the log to hold the line", func() bool { return strings.Contains(prints(s, "logs a", 0), "title") })
	s.Global(rig.Servers{"a": s.Fake("a"), "frail": s.Fake("frail")})
	if said := prints(s, "call frail crash", 1, "frail"); strings.Contains(said, "mcpool tools") {
		t.Errorf("the list of tools is no fix for a crash: %s", said)
	}

	cmd := s.Command("call", "a", "echo", "-")
	cmd.Stdin = strings.NewReader(`{"piped":true}`)
	if result := s.Finish(cmd); result.Stdout != "{\"piped\":true}\n" {
		t.Errorf("got %+v", result)
	}
}

func TestServerAndSessionCommandsChangeWhatListAndStatusShow(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a").With("startup", "lazy"), "own": s.Fake("own").With("scope", "session")})
	watch := s.Spawn(s.Command("list", "--watch", "--json"))
	for _, step := range []struct{ verb, shown, state string }{
		{"start", "running", "connected"}, {"disable", "disabled", "disabled"}, {"enable", "cold", "cold"},
		{"restart", "running", "connected"}, {"stop", "cold", "cold"},
	} {
		prints(s, step.verb+" a", 0, step.shown)
		watch.Take("a to be "+step.state, func(m rig.Message) bool { return m.Get(`servers.#(name=="a").state`).Str == step.state })
	}

	pid := s.Connect("--session", "review").PID("own")
	prints(s, "__complete session pin r", 0, "review")
	prints(s, "session pin review", 0)
	prints(s, "session list", 0, "review", "connected, pinned")
	prints(s, "session unpin review", 0)
	prints(s, "session select review", 0)
	prints(s, "session", 0, "connected, leased")
	prints(s, "session delete review", 0)
	if rig.Alive(pid) {
		t.Error("the deleted session's server is alive")
	}
	prints(s, "session pin nobody", 1, "nobody")
}

func TestDoctorNamesEachFaultWithAFix(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{
		"good":    s.Fake("good"),
		"exits":   s.Fake("exits", "--stderr", "no licence", "--exit", "3"),
		"missing": {"command": "no-such-command"},
		"unset":   s.Fake("unset").With("env", rig.Object{"A": "${NOT_SET}"}),
		"secret":  s.Fake("secret").With("env", rig.Object{"A": "${secret:key}"}),
		"scope":   s.Fake("scope").With("scope", "galaxy"),
	})
	s.Write(filepath.Join(s.Project, ".mcp.json"), "{\n  oops")
	prints(s, "list", 0, ".mcp.json: line 2")

	findings := gjson.Parse(prints(s, "doctor --json", 1)).Array()
	faults := map[string]string{}
	for _, finding := range findings {
		level := api.Level(finding.Get("level").Str)
		if (level == api.LevelOK) != (finding.Get("fix").Str == "") {
			t.Errorf("a fix goes with each fault and nothing else: %s", finding)
		}
		if level == api.LevelError {
			faults[finding.Get("server").Str] += finding.Raw
		}
	}
	want := map[string]string{
		"": ".mcp.json:2", "exits": "no licence", "missing": "PATH", "unset": "NOT_SET", "secret": "secret set key", "scope": "scope",
	}
	for server, text := range want {
		if !strings.Contains(faults[server], text) || len(faults) != len(want) {
			t.Errorf("want %q for %q among %q", text, server, faults)
		}
	}
	prints(s, "start exits", 1, "code 3")
}
