package agents

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
)

// Each sample has the local server "notes" and, if the agent can have one, the remote server "docs".
func TestEveryAgentIsAdoptedAndGivenBackWithOrWithoutABackup(t *testing.T) {
	if len(formats.All()) < 30 {
		t.Errorf("the table has %d agents", len(formats.All()))
	}
	for _, format := range formats.All() {
		t.Run(format.ID, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			path := format.UserFiles(formats.Machine{
				OS: runtime.GOOS, Home: m.dirs.User, JeikCode: m.dirs.Config, Mogick: m.registry.Settings().MogickDir, Getenv: func(string) string { return "" },
			})[0]
			file, err := filepath.Rel(m.dirs.User, path)
			must(t, err)
			sample, err := os.ReadFile(filepath.Join("testdata", "samples", format.ID+filepath.Ext(path)))
			must(t, err)
			m.write(file, string(sample))
			uses := "notes:" + format.ID
			if !slices.Contains(format.Lacks, "url") {
				uses = "docs:" + format.ID + " " + uses
			}
			adopt := func() {
				t.Helper()
				m.adoptWith(api.AdoptRequest{Agents: []string{format.ID}})
				if m.expectUses(uses); strings.Contains(m.readAll("."), "placeholder-credential") {
					t.Errorf("the credential is still in a file:\n%s", m.read(file))
				}
				m.expect(poolFile, `["--dir","/srv/notes"]`, "mcpServers", "notes", "args")
			}

			adopt()
			m.unwire(format.ID)
			m.expectText(file, string(sample))

			adopt()
			must(t, os.RemoveAll(m.dirs.StatePath("backups")))
			m.set(poolFile, formats.Object{"command": "later-mcp"}, "mcpServers", "later")
			m.leave()
			before, _ := formats.ParseDocument(path, sample)
			after, err := formats.ReadDocument(path)
			must(t, err)
			read := func(doc *formats.Document, name string) formats.Entry {
				return format.Read(name, doc.Object(append(slices.Clip(format.Key), name)...), "")
			}
			for _, name := range []string{"notes", "docs"} {
				if was, is := read(before, name), read(after, name); !sameLaunch(was.Definition, is.Definition) || !slices.Equal(was.Rules, is.Rules) || is.Off {
					t.Errorf("%s has changed:\n%s", name, after.Text)
				}
			}
			if later := read(after, "later"); later.Command != "later-mcp" || later.Off || strings.Contains(string(after.Text), "connect") {
				t.Errorf("after leaving:\n%s", after.Text)
			}

			must(t, os.Remove(path))
			m.wire(api.WireRequest{Agent: format.ID})
			mentions(t, m.findings(), format.Name+" is wired")
			if m.unwire(format.ID); formats.Exists(path) {
				t.Errorf("a new file is left:\n%s", m.read(file))
			}
		})
	}
}

func TestTheReferenceListsEveryAgentWithItsFile(t *testing.T) {
	reference, err := os.ReadFile("../../../docs/reference/agents.md")
	must(t, err)
	for _, format := range formats.All() {
		_, row, _ := strings.Cut(string(reference), "| `"+format.ID+"` | "+format.Name+" |")
		if row, _, _ = strings.Cut(row, "\n"); !strings.Contains(row, filepath.Base(format.Files[0])) {
			t.Errorf("the row of %s is %q", format.ID, row)
		}
	}
}

func TestEachAgentsVariablesAndUnitsAreConverted(t *testing.T) {
	for _, c := range []struct{ agent, entry, want string }{
		{"claude-code", `{"type":"stdio","command":"x","args":["${A:-b}"],"env":{}}`, `{"command":"x","args":["${A:-b}"]}`},
		{"claude-code", `{"type":"http","url":"https://h","oauth":{"clientId":"me"}}`, `{"type":"http","url":"https://h","auth":{"client_id":"me","type":"oauth"}}`},
		{"Claude Desktop", `{"command":"sh","args":["echo ${HOME}"],"env":{"N":1}}`, `{"command":"sh","args":["echo $${HOME}"],"env":{"N":"1"}}`},
		{
			"codex", `{"url":"https://h","bearer_token_env_var":"T","http_headers":{"A":"b"},"env_http_headers":{"C":"D"}}`,
			`{"type":"http","url":"https://h","headers":{"A":"b","Authorization":"Bearer ${T}","C":"${D:-}"}}`,
		},
		{"cursor", `{"command":"x","args":["Key:${K}"],"env":{"K":"v"},"url":null}`, `{"command":"x","args":["Key:$${K}"],"env":{"K":"v"}}`},
		{
			"cursor", `{"url":"https://h","auth":{"CLIENT_ID":"me","CLIENT_SECRET":"${env:S}","scopes":["r"]}}`,
			`{"url":"https://h","auth":{"client_id":"me","client_secret_env":"S","scopes":["r"],"type":"oauth"}}`,
		},
		{"VS Code", `{"command":"x","envFile":"${workspaceRoot}/.env","args":["${env:HEADLESS}"]}`, `{"command":"x","args":["${HEADLESS:-}"],"envFile":"${workspaceFolder}/.env"}`},
		{"gemini-cli", `{"command":"x","args":["$A/b","pa$word","$1"],"env":{"P":"$http_proxy"}}`, `{"command":"x","args":["${A}/b","pa$word","$1"],"env":{"P":"${http_proxy:-}"}}`},
		{"zed", `{"source":"custom","command":{"path":"x","args":["a"],"env":null}}`, `{"command":"x","args":["a"]}`},
		{"opencode", `{"type":"local","command":["x","a"],"environment":{"K":"{env:V}"}}`, `{"command":"x","args":["a"],"env":{"K":"${V:-}"}}`},
	} {
		if got := readEntry(t, c.agent, c.entry); string(config.Encode(got.Definition)) != c.want || !got.Obstacle.IsZero() {
			t.Errorf("%s %s:\n got %s %s\nwant %s", c.agent, c.entry, config.Encode(got.Definition), got.Obstacle, c.want)
		}
	}
}

func readEntry(t *testing.T, id, entry string) formats.Entry {
	t.Helper()
	format, err := formats.Lookup(id)
	must(t, err)
	doc, err := formats.ParseDocument("entry.json", []byte(entry))
	must(t, err)
	return format.Read("x", doc.Tree, "")
}

func TestWhatThePoolCannotHonourIsNamed(t *testing.T) {
	for _, c := range []struct{ agent, entry, obstacle string }{
		{"claude-code", `{"url":"https://h","headersHelper":"x"}`, "headersHelper"},
		{"claude-code", `{"type":"ws","url":"wss://h"}`, "type"},
		{"claude-code", `{"command":"x","cwd":"/a"}`, "cwd"},
		{"vscode", `{"command":"x","sandboxEnabled":true}`, "sandboxEnabled"},
		{"vscode", `{"command":"${command:python.interpreterPath}"}`, "${command:python.interpreterPath}"},
		{"cursor", `{"command":"x","args":["${workspaceFolderBasename}"]}`, "workspaceFolderBasename"},
		{"windsurf", `{"command":"x","env":{"K":"${file:~/key}"}}`, "${file:~/key}"},
		{"opencode", `{"command":["x","{file:./key}"]}`, "command"},
		{"crush", `{"command":"x","env":{"K":"$(pass key)"}}`, "env"},
		{"gemini", `{"httpUrl":"https://h","authProviderType":"google_credentials"}`, "authProviderType"},
		{"gemini", `{"url":"https://h","oauth":{"clientSecret":"s"}}`, "oauth.clientSecret"},
	} {
		if got := readEntry(t, c.agent, c.entry).Obstacle.String(); !strings.Contains(got, c.obstacle) {
			t.Errorf("%s %s: the obstacle is %q", c.agent, c.entry, got)
		}
	}
}

func TestAVariableThatVSCodeTakesAsEmptyMayBeUnset(t *testing.T) {
	entry := config.ParseEntry("x", config.Encode(readEntry(t, "vscode", `{"command":"x","env":{"H":"${env:HEADLESS}"}}`).Definition))
	if launch, err := entry.Expand(config.Context{Home: t.TempDir()}); err != nil || !slices.Equal(launch.Env, []string{"H="}) {
		t.Errorf("%+v, %v", launch, err)
	}
}

func TestFilesAreWhereEachSystemKeepsThem(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	for _, c := range []struct{ agent, os, variable, want string }{
		{"vscode", "linux", "", ".config/Code/User/mcp.json"},
		{"vscode", "darwin", "", "Library/Application Support/Code/User/mcp.json"},
		{"claude-desktop", "windows", "APPDATA", "Claude/claude_desktop_config.json"},
		{"zed", "darwin", "", ".config/zed/settings.json"},
		{"zed", "windows", "", "AppData/Roaming/Zed/settings.json"},
		{"opencode", "linux", "XDG_CONFIG_HOME", "opencode/opencode.json"},
		{"codex", "linux", "CODEX_HOME", "config.toml"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", ".claude.json"},
		{"gemini", "linux", "GEMINI_CLI_HOME", ".gemini/settings.json"},
	} {
		format, err := formats.Lookup(c.agent)
		must(t, err)
		want := filepath.Join(home, c.want)
		if c.variable != "" {
			want = filepath.Join(moved, c.want)
		}
		getenv := func(name string) string { return map[string]string{c.variable: moved}[name] }
		if got := format.UserFiles(formats.Machine{OS: c.os, Home: home, Getenv: getenv})[0]; got != want {
			t.Errorf("%s on %s: %s, want %s", c.agent, c.os, got, want)
		}
	}
}
