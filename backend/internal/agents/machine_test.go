package agents

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/edit"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/keychain"
	"mcpool/backend/internal/platform/state"
)

const (
	cursorFile   = ".cursor/mcp.json"
	codexFile    = ".codex/config.toml"
	claudeFile   = ".claude.json"
	geminiFile   = ".gemini/settings.json"
	opencodeFile = ".config/opencode/opencode.json"
	poolFile     = ".config/mcpool/mcp.json"
	token        = "not-a-real-token"
)

// secrets is a keychain, by file, server and id.
type secrets map[[3]string]string

func (s secrets) Secret(_ context.Context, file, server, id string) (string, error) {
	if value, ok := s[[3]string{file, server, id}]; ok {
		return value, nil
	}
	return "", keychain.ErrNotFound
}

func (s secrets) HasSecret(file, server, id string) (bool, error) {
	return s[[3]string{file, server, id}] != "", nil
}

func (s secrets) SetSecret(_ context.Context, file, server, id, value string) error {
	s[[3]string{file, server, id}] = value
	return nil
}

func (s secrets) stage(ctx context.Context, file, server, id, value string) (func(bool) error, error) {
	return func(bool) error { return nil }, s.SetSecret(ctx, file, server, id, value)
}

// machine is a home folder with one project, "shop", and a Service on the real registry and editor.
type machine struct {
	*Service
	t          *testing.T
	caller     Caller
	executable string
	secrets    secrets
}

// newMachine takes pairs of a path below the home folder and its text, where HOME stands for that folder.
func newMachine(t *testing.T, files ...string) *machine {
	t.Helper()
	dirs := state.DirsAt(resolved(t.TempDir()))
	registry := registry.Open(dirs)
	t.Cleanup(func() { must(t, registry.Close()) })
	m := &machine{t: t, caller: Caller{Root: filepath.Join(dirs.User, "shop")}, secrets: secrets{}}
	m.Service = New(dirs, registry, edit.New(dirs, registry, m.secrets.stage), m.secrets)
	m.executable = m.path("bin/mcpool.exe")
	files = append(files, "bin/mcpool.exe", "", "shop/.git/HEAD", "")
	for i := 0; i < len(files); i += 2 {
		m.write(files[i], files[i+1])
	}
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.dirs.User, name) }

func (m *machine) write(name, text string) {
	m.t.Helper()
	text = strings.ReplaceAll(text, "HOME", filepath.ToSlash(m.dirs.User))
	must(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	must(m.t, os.WriteFile(m.path(name), []byte(text), 0o700)) //nolint:gosec // one of the files stands for a program
	m.registry.Reload()
}

// read is empty for a missing file.
func (m *machine) read(name string) string {
	text, _ := os.ReadFile(m.path(name))
	return strings.ReplaceAll(string(text), filepath.ToSlash(m.dirs.User), "HOME")
}

// readAll returns the text of every file in a folder.
func (m *machine) readAll(folder string) (all string) {
	_ = fs.WalkDir(os.DirFS(m.dirs.User), folder, func(name string, _ fs.DirEntry, _ error) error {
		all += m.read(name)
		return nil
	})
	return all
}

func (m *machine) edit(name, old, replacement string) {
	m.t.Helper()
	if !strings.Contains(m.read(name), old) {
		m.t.Fatalf("%s has no %s:\n%s", name, old, m.read(name))
	}
	m.write(name, strings.Replace(m.read(name), old, replacement, 1))
}

// set changes a value as an agent's own command would. Nil removes it.
func (m *machine) set(name string, value any, path ...string) {
	m.t.Helper()
	doc, err := formats.ReadDocument(m.path(name))
	must(m.t, err)
	doc, err = doc.Apply([]formats.Edit{{Path: path, Value: value}})
	must(m.t, err)
	m.write(name, string(doc.Text))
}

// expect checks the JSON of the value at a path in a file.
func (m *machine) expect(name, want string, path ...string) {
	m.t.Helper()
	doc, err := formats.ReadDocument(m.path(name))
	must(m.t, err)
	got := strings.ReplaceAll(string(config.Encode(doc.Get(path...))), string(config.Encode(m.executable)), `"mcpool"`)
	if got != want {
		m.t.Errorf("%s %v:\n got %s\nwant %s", name, path, got, want)
	}
}

func (m *machine) expectText(name, want string) {
	m.t.Helper()
	if got := m.read(name); got != want {
		m.t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

// expectUses checks the grid of the caller's project, written as "SERVER:AGENT,AGENT=own SERVER:".
func (m *machine) expectUses(want string) {
	m.t.Helper()
	grid, err := m.Grid(m.t.Context(), m.caller)
	must(m.t, err)
	var rows []string
	for _, row := range grid.Rows {
		var cells []string
		for _, cell := range row.Cells {
			if cell.Use != api.UseNone {
				cells = append(cells, strings.TrimSuffix(cell.Agent+"="+string(cell.Use), "=pooled"))
			}
		}
		rows = append(rows, row.Server+":"+strings.Join(cells, ","))
	}
	if got := strings.Join(rows, " "); got != want {
		m.t.Errorf("uses:\n got %s\nwant %s", got, want)
	}
}

func (m *machine) importAll() map[string]api.ImportedServer {
	m.t.Helper()
	plan, err := m.Import(m.t.Context(), m.caller, api.ImportRequest{Secrets: api.SecretsToKeychain})
	must(m.t, err)
	byName := map[string]api.ImportedServer{}
	for _, server := range plan.Servers {
		byName[server.Name] = server
	}
	return byName
}

func (m *machine) adoptWith(request api.AdoptRequest) api.AgentsPlan {
	m.t.Helper()
	request.Executable, request.DryRun = m.executable, true
	preview, err := m.Adopt(m.t.Context(), m.caller, request)
	must(m.t, err)
	request.Confirmation = api.Confirmation{Digest: preview.Digest}
	plan, err := m.Adopt(m.t.Context(), m.caller, request)
	must(m.t, err)
	return plan
}

// adopt also checks that a second run would find nothing to do, and that nothing needs the user.
func (m *machine) adopt() api.AgentsPlan {
	m.t.Helper()
	plan := m.adoptWith(api.AdoptRequest{})
	if again := m.adoptWith(api.AdoptRequest{}); again.Changes {
		m.t.Errorf("adopting again changes %s", config.Encode(again))
	}
	if needs := m.needs(); needs != nil {
		m.t.Errorf("after adopting: %+v", needs)
	}
	return plan
}

func (m *machine) tryWire(request api.WireRequest) (api.AgentsPlan, error) {
	request.Executable = m.executable
	return m.Wire(m.t.Context(), m.caller, request)
}

func (m *machine) wire(request api.WireRequest) api.WirePlan {
	m.t.Helper()
	plan, err := m.tryWire(request)
	must(m.t, err)
	return plan.Agents[0]
}

func (m *machine) unwire(id string) api.WirePlan {
	m.t.Helper()
	plan, err := m.Unwire(m.t.Context(), m.caller, api.UnwireRequest{Agent: id})
	must(m.t, err)
	return plan.Agents[0]
}

func (m *machine) leave() api.AgentsPlan {
	m.t.Helper()
	plan, err := m.Leave(m.t.Context(), m.caller, api.UnwireRequest{})
	must(m.t, err)
	return plan
}

func (m *machine) grant(server string, granted bool, agents ...string) {
	m.t.Helper()
	_, err := m.SetGrant(m.t.Context(), m.caller, api.GrantRequest{Server: server, Agents: agents}, granted)
	must(m.t, err)
}

func (m *machine) trust() {
	m.t.Helper()
	must(m.t, m.registry.Trust(m.caller.Root, m.registry.Review(m.caller.Root).Digest, false))
}

// needs looks without the deadline of Needs, which a busy machine could miss.
func (m *machine) needs() []api.Need {
	m.Service.needs.stamps, m.Service.needs.rested = nil, time.Time{}
	needs, _ := m.lookForNeeds(m.t.Context(), func() []string { return m.caller.Env })
	return needs
}

func (m *machine) findings() []api.Finding { return m.Findings(m.t.Context(), m.caller) }

// mentions checks that a value's JSON holds each of some texts.
func mentions(t *testing.T, value any, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(string(config.Encode(value)), text) {
			t.Errorf("no %q in %s", text, config.Encode(value))
		}
	}
}
