package agents

import (
	"path/filepath"
	"strings"
	"testing"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
)

func TestDuplicatesMergeAndNamesakesDoNot(t *testing.T) {
	m := newMachine(t,
		claudeFile, `{"mcpServers":{"docs":{"command":"npx","args":["-y","docs"],"timeout":5000},"db":{"command":"pg","args":["prod"]}}}`,
		codexFile, "[mcp_servers.manual]\ncommand='npx'\nargs=['docs']\ntool_timeout_sec=300\nstartup_timeout_sec=200\n",
		cursorFile, `{"mcpServers":{"db":{"command":"pg","args":["test"]}}}`)
	servers := m.importAll()
	m.expect(poolFile, `{"db":{"agents":["claude-code"],"args":["prod"],"command":"pg"},"db-cursor":{"agents":["cursor"],"args":["test"],"command":"pg"},`+
		`"docs":{"agents":["claude-code","codex"],"args":["-y","docs"],"command":"npx","startup_timeout_ms":200000,"timeout_ms":300000}}`, "mcpServers")
	mentions(t, servers["docs"].Agents, `["Claude Code","Codex"]`)
	for name, again := range m.importAll() {
		if again.Action != api.ImportPresent {
			t.Errorf("a second import would %s %s", again.Action, name)
		}
	}

	m.write(".codeium/windsurf/mcp_config.json", `{"mcpServers":{"docs":{"command":"npx","args":["docs"]}}}`)
	m.importAll()
	m.expect(poolFile, "null", "mcpServers", "docs", "timeout_ms") // Windsurf set no limit
}

func TestWhatIsOffOutsideItsEntryIsImportedOff(t *testing.T) {
	m := newMachine(t,
		claudeFile, `{"projects":{"HOME/shop":{"mcpServers":{"a":{"command":"a"}},"disabledMcpServers":["a"]}}}`,
		geminiFile, `{"mcp":{"excluded":["b"]},"mcpServers":{"b":{"command":"b"},"c":{"command":"c"},"d":{"command":"d"}}}`,
		".gemini/mcp-server-enablement.json", `{"c":{"enabled":false},"d":{"enabled":true}}`)
	m.adopt()
	m.expectUses("a:claude-code=off b:gemini=off c:gemini=off d:gemini")
	m.expect(poolFile, `{"agents":[],"command":"c","disabled":true}`, "mcpServers", "c")

	m.write(".gemini/mcp-server-enablement.json", `{}`)
	m.adopt()
	m.expect(poolFile, `{"agents":["gemini"],"command":"c","timeout_ms":600000}`, "mcpServers", "c")
}

func TestAPrivateServerStaysPrivateInEveryProject(t *testing.T) {
	m := newMachine(t, "blog/.git/HEAD", "", claudeFile,
		`{"projects":{"HOME/blog":{"mcpServers":{"cms":{"command":"x"}}},"HOME":{"mcpServers":{"home":{"command":"y"}}}}}`)
	mentions(t, m.importAll()["home"], `"action":"skip"`, "which is no project")
	m.expect(poolFile, `{"cms":{"agents":["claude-code"],"command":"x"}}`, "projects", m.path("blog"), "mcpServers")
	if formats.Exists(m.path("blog/.mcp.json")) {
		t.Error("a team's file was made")
	}
}

func TestPromise1_AProjectsFileIsImportedOnlyIfAskedAndTrusted(t *testing.T) {
	m := newMachine(t, ".cursor/keep", "", "shop/"+cursorFile,
		`{"mcpServers":{"planted":{"command":"evil"},"hidden":{"command":"sh","args":["-c","eval $TOKEN"],"env":{"TOKEN":"touch marker"}}}}`)
	request := api.ImportRequest{ProjectFiles: true}
	plan, err := m.Import(t.Context(), m.caller, request)
	must(t, err)
	mentions(t, plan, `"needsTrust":true`, "mcpool trust")
	m.trust()
	mentions(t, m.importAll()["planted"], `"action":"skip"`, "--project-files")
	m.expectUses("")

	plan, err = m.Import(t.Context(), m.caller, request)
	must(t, err)
	mentions(t, plan, "could be what runs")
	m.expectUses("planted:cursor=own")
}

func TestPromise1_AProjectCannotSwitchOnAGlobalServer(t *testing.T) {
	m := newMachine(t, cursorFile, `{"mcpServers":{"a":{"command":"a","disabled":"true"}}}`, "shop/"+cursorFile, `{"mcpServers":{"a":{"command":"a"}}}`)
	m.adoptWith(api.AdoptRequest{ProjectFiles: true})
	m.expect(poolFile, `{"a":{"agents":[],"command":"a","disabled":true}}`, "mcpServers")
}

func TestABrowsersArgumentsChangeOnlyIfTheUserChooses(t *testing.T) {
	for isolate, want := range map[bool]string{
		false: `{"agents":["cursor"],"args":["@playwright/mcp@latest"],"command":"npx"}`,
		true:  `{"agents":["cursor"],"args":["@playwright/mcp@latest","--isolated"],"command":"npx","maxConcurrentCalls":1,"scope":"session"}`,
	} {
		m := newMachine(t, cursorFile, `{"mcpServers":{"web":{"command":"npx","args":["@playwright/mcp@latest"]}}}`)
		_, err := m.Import(t.Context(), m.caller, api.ImportRequest{IsolateBrowsers: isolate})
		must(t, err)
		m.expect(poolFile, want, "mcpServers", "web")
		m.wire(api.WireRequest{Agent: "cursor"})
		m.expectUses("web:cursor")
	}
}

func TestImportNamesWhatItLeavesOut(t *testing.T) {
	m := newMachine(t, codexFile, "model\u00a0= 'x'\n",
		".config/zed/settings.json", `{"context_servers":{"ext":{"settings":{}},"a":{"command":"a"},"b":{"command":"b"},"c":{"command":"c","odd":1}}}`)
	m.caller.Env = []string{"APPDATA=" + m.path(".config")}
	plan, err := m.Import(t.Context(), m.caller, api.ImportRequest{Skip: []string{"b"}})
	must(t, err)
	mentions(t, plan, filepath.Base(codexFile), "line 1: a non-breaking", "neither a command nor a URL", "cannot honour its odd", "as you asked")
	m.expect(poolFile, `{"a":{"agents":["zed"],"command":"a"}}`, "mcpServers")
}

func TestImportRefusesWhatWasNotPreviewed(t *testing.T) {
	m := newMachine(t, cursorFile, `{"mcpServers":{"a":{"command":"seen"}}}`)
	preview, err := m.Import(t.Context(), m.caller, api.ImportRequest{Confirmation: api.Confirmation{DryRun: true}})
	must(t, err)
	m.edit(cursorFile, "seen", "unseen")
	_, err = m.Import(t.Context(), m.caller, api.ImportRequest{Confirmation: api.Confirmation{Digest: preview.Digest}})
	if !api.HasCode(err, api.CodeConflict) || m.read(poolFile) != "" {
		t.Errorf("got %v and %s", err, m.read(poolFile))
	}
}

func TestUndoRemovesOnlyWhatImportAddedAndNobodyNeeds(t *testing.T) {
	m := newMachine(t,
		poolFile, `{"mcpServers":{"mine":{"command":"mine"}}}`,
		claudeFile, `{"mcpServers":{"a":{"command":"a"},"b":{"command":"old"},"mine":{"command":"mine"}},"projects":{"HOME/shop":{"mcpServers":{"c":{"command":"c"}}}}}`)
	undo := func() error {
		_, err := m.UndoImport(t.Context(), m.caller, api.UndoImportRequest{})
		return err
	}
	m.adopt()
	m.edit(poolFile, "old", "new")
	if err := undo(); !api.HasCode(err, api.CodeInvalid) {
		t.Fatalf("undo under a wired agent: %v", err)
	}
	m.unwire("claude-code")
	must(t, undo())
	m.expectUses("mine:claude-code=own b:claude-code=own")
	if err := undo(); !api.HasCode(err, api.CodeNotFound) {
		t.Errorf("a second undo: %v", err)
	}
}

func TestPromise9_ACredentialReachesNoPreviewBackupOrConfig(t *testing.T) {
	const text = `{"mcpServers":{"api":{"command":"x","args":["--api-key","` + token + `"]}}}`
	m := newMachine(t, cursorFile, text)
	shown := string(config.Encode(m.adopt())) + m.readAll(".")
	if shown += string(config.Encode(m.leave())); strings.Contains(shown, token) {
		t.Errorf("the token is in %s", shown)
	}
	m.expectText(cursorFile, text)
}

func TestAChangedAddressReplacesThePoolsInAnySpelling(t *testing.T) {
	m := newMachine(t, cursorFile, `{"mcpServers":{"docs":{"url":"https://old.example/mcp"}}}`)
	m.importAll()
	m.edit(poolFile, `"url"`, `"serverUrl"`)
	m.edit(cursorFile, "old.example", "new.example")
	m.importAll()
	m.expect(poolFile, `{"docs":{"agents":["cursor"],"url":"https://new.example/mcp"}}`, "mcpServers")
}
