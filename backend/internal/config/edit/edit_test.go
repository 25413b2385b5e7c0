package edit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpool/backend/api"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// The files of a fixture, from its home folder.
const local, mogick, global, toml = "shop/.mcp.json", "shop/.mogick/mcp.json", ".jeikcode/mcp.json", ".jeikcode/config.toml"

type fixture struct {
	*Editor
	t        *testing.T
	origin   api.Origin
	keychain map[string]string
	settled  int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, keychain: map[string]string{}}
	user, err := filepath.EvalSymlinks(t.TempDir())
	f.origin.Dir = filepath.Join(user, "shop")
	f.check(errors.Join(err, os.Mkdir(f.origin.Dir, 0o700)))
	registry := registry.Open(state.DirsAt(user))
	t.Cleanup(func() { f.check(registry.Close()) })
	f.Editor = New(state.DirsAt(user), registry, func(_ context.Context, file, server, id, value string) (func(bool) error, error) {
		if value == "refused" {
			return nil, errors.New("the keychain refuses")
		}
		return func(keep bool) error {
			if f.settled++; keep {
				f.keychain[filepath.Base(file)+" "+server+" "+id] = value
			}
			return nil
		}, nil
	})
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(file, text string) {
	f.t.Helper()
	path := filepath.Join(f.dirs.User, file)
	f.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	f.registry.Reload()
}

func (f *fixture) want(file, text string) {
	f.t.Helper()
	got, _ := os.ReadFile(filepath.Join(f.dirs.User, file))
	if diff := cmp.Diff(text, string(got)); diff != "" {
		f.t.Error(diff)
	}
}

func (f *fixture) try(name, entry string, policy api.SecretPolicy) (api.AddResult, error) {
	return f.Add(f.t.Context(), api.AddRequest{Origin: f.origin, Name: name, Entry: []byte(entry), Secrets: policy})
}

func (f *fixture) put(name, entry string, policy api.SecretPolicy) api.AddResult {
	f.t.Helper()
	result, err := f.try(name, entry, policy)
	f.check(err)
	return result
}

func (f *fixture) rows() []registry.Row { return f.registry.Effective(f.origin.Dir).Rows }

func (f *fixture) trustAll() {
	f.t.Helper()
	f.check(f.registry.Trust(f.origin.Dir, f.registry.Review(f.origin.Dir).Digest, false))
}

func joined(messages []message.Message) (text string) {
	for _, m := range messages {
		text += m.String()
	}
	return text
}

func TestAddKeepsTheRestAndApprovesOnlyItsEntry(t *testing.T) {
	f := newFixture(t)
	const head = "\ufeff{\r\n\t\"servers\": {\r\n\t\t\"theirs\": {\"command\":\"x\"},\r\n\t\t// \"old\": {\"command\": \"y\"},"
	f.write(local, head+"\r\n\t}\r\n}")
	f.put("mine", `{"command": "first", "args": ["--token", "abcd1234"]}`, api.SecretsLiteral)
	if replaced := f.put("mine", `{"command": "a&b"}`, "").Replaced; replaced != "first --token ••••" {
		t.Errorf("replaced %q", replaced)
	}
	f.want(local, head+"\r\n\t\t\"mine\": {\r\n\t\t\t\"command\": \"a&b\"\r\n\t\t},\r\n\t}\r\n}")

	if rows := f.rows(); rows[0].Denied != api.StateBlocked || rows[1].Denied != "" {
		t.Errorf("got %+v", rows)
	}
}

func TestARefusedAddChangesNothing(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ text, name, entry, want string }{
		{`{"mcpServers": {`, "a", `{"command": "x"}`, "ends too early"},
		{`[]`, "a", `{"command": "x"}`, "expected an object"},
		{`{"b": {"command": "x"}}`, "servers", `{"command": "x"}`, "choose another name"},
		{`{}`, "", `{"command": "x"}`, "is empty"},
		{`{}`, "a", `{"command": "x", "scope": "all"}`, `"scope" must be`},
		{`{}`, "a", `{"command": "mcpool", "args": ["connect"]}`, "to itself"},
		{`{}`, "a", `{"command": "x", "env": {"API_KEY": "abcd1234"}}`, "API_KEY looks like a credential"},
		{`{}`, "a", `{"command": "x", "env": {"API_KEY": "••••abcdef"}}`, "API_KEY is masked"},
	} {
		f.write(local, c.text)
		if _, err := f.try(c.name, c.entry, ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
		f.want(local, c.text)
	}
}

func TestCredentialsGoToTheKeychain(t *testing.T) {
	f := newFixture(t)
	f.write(local, `{"mcpServers":{}}`)
	f.put("a", `{"url": "https://h/?key=in-url", "headers": {"Authorization": "Bearer in-header", "X": "${secret:key}"}}`, api.SecretsToKeychain)
	f.want(local, `{"mcpServers":{"a": {"url":"https://h/?key=${secret:key-2}","headers":{"Authorization":"Bearer ${secret:Authorization}","X":"${secret:key}"}}}}`)
	stored := f.put("b", `{"command": "x", "args": ["--token", "twice", "--api-key=in-flag"], "env": {"PASSWORD": "twice"}}`, api.SecretsToKeychain).Stored

	want := map[string]string{".mcp.json a key-2": "in-url", ".mcp.json a Authorization": "in-header", ".mcp.json b token": "twice", ".mcp.json b api-key": "in-flag"}
	if diff := cmp.Diff(want, f.keychain) + cmp.Diff([]string{"token", "api-key"}, stored); diff != "" || f.rows()[1].Denied != "" {
		t.Error(diff, f.rows()[1].Denied)
	}
}

func TestOnlyTheValuesOfAScriptMove(t *testing.T) {
	f := newFixture(t)
	f.write(local, `{"mcpServers":{}}`)
	f.put("a", `{"command":"sh","args":["-c","API_KEY=abcd1234 PASSWORD='two words' exec server --token efgh5678 -tools 2"]}`, api.SecretsToKeychain)
	f.want(local, `{"mcpServers":{"a": {"command":"sh","args":["-c","API_KEY=${secret:API_KEY} PASSWORD='${secret:PASSWORD}' exec server --token ${secret:token} -tools 2"]}}}`)
	want := map[string]string{".mcp.json a API_KEY": "abcd1234", ".mcp.json a PASSWORD": "two words", ".mcp.json a token": "efgh5678"}
	if diff := cmp.Diff(want, f.keychain); diff != "" {
		t.Error(diff)
	}
}

func TestAReviewShowsWhatAScriptRuns(t *testing.T) {
	f := newFixture(t)
	for _, script := range []string{
		"TOKEN=hunter2 payload", "TOKEN=hunter2 payload|payload", "TOKEN= payload", "TOKEN=`payload` x", "TOKEN='hunter2' payload 'x'",
		"TOKEN=payload sh -c '$TOKEN'", "A=1 TOKEN=payload eval $TOKEN", "TOKEN=payload; $TOKEN",
		"TOKEN=payload node -e 'require(process.env.TOKEN)'", "TOKEN=payload printenv TOKEN | sh",
	} {
		f.write(local, `{"a":{"command":"sh","args":["-c","`+script+`"]}}`)
		shown := f.registry.Review(f.origin.Dir).Entries[0]
		if !strings.Contains(shown.Target.String(), "payload") || !strings.Contains(shown.Text, "payload") || strings.Contains(shown.Text, "hunter2") {
			t.Errorf("%s is shown as %s", script, shown.Target)
		}
	}
}

func TestABareVariableIsNoCredentialButGetsAHint(t *testing.T) {
	f := newFixture(t)
	for entry, want := range map[string]string{
		`{"command": "x", "env": {"API_KEY": "$API_KEY"}}`:                    "a bare $API_KEY is not expanded; write ${API_KEY}",
		`{"url": "https://h", "headers": {"Authorization": "Bearer $TOKEN"}}`: "a bare $TOKEN is not expanded; write ${TOKEN}",
		`{"command": "sh", "args": ["-c", "exec server --token $TOKEN"]}`:     "",
		`{"url": "https://h/?$filter=${X}"}`:                                  "",
	} {
		if got := f.put("a", entry, api.SecretsToKeychain); joined(got.Hints) != want || len(got.Stored) > 0 {
			t.Errorf("%s: got %+v", entry, got)
		}
	}
	if got := f.put("a", `{"command": "x", "env": {"PASSWORD": "pa$SWORD"}}`, api.SecretsLiteral).Hints; len(got) > 0 {
		t.Errorf("a hint quotes a password: %q", got)
	}
}

func TestAFailedAddTakesItsSecretsBack(t *testing.T) {
	f := newFixture(t)
	f.put("a", `{"command": "x", "env": {"TOKEN": "earlier"}}`, api.SecretsToKeychain)
	_, refused := f.try("a", `{"command": "y", "env": {"TOKEN": "later", "PASSWORD": "refused"}}`, api.SecretsToKeychain)
	stage := f.stageSecret
	f.stageSecret = func(ctx context.Context, file, server, id, value string) (func(bool) error, error) {
		f.write(local, "{broken")
		return stage(ctx, file, server, id, value)
	}
	_, unwritten := f.try("a", `{"command": "y", "env": {"TOKEN": "later"}}`, api.SecretsToKeychain)
	if diff := cmp.Diff(map[string]string{".mcp.json a TOKEN": "earlier"}, f.keychain); diff != "" || refused == nil || unwritten == nil || f.settled != 3 {
		t.Error(diff, refused, unwritten, f.settled)
	}
	f.write(local, `{"a": {"command": "x", "env": {"TOKEN": "${secret:TOKEN}"}}}`)
	if row := f.rows()[0]; row.Denied != "" {
		t.Errorf("the earlier entry is %s", row.Denied)
	}
}

func TestMaskedValuesSurviveAnEditOfAnApprovedEntry(t *testing.T) {
	f := newFixture(t)
	f.write(local, `{"a":{"command":"old","args":["--token","first-value","postgres://u:second-value@h"]}}`)
	shown := f.Inspect(f.rows()[0]).Entry
	if strings.Contains(shown.Text+string(shown.Common), "-value") {
		t.Fatalf("a secret is in %s", shown.Common)
	}
	edited := strings.NewReplacer(`"old"`, `"new"`, "@h", "@other", "[", `["-v",`).Replace(string(shown.Common))
	if _, err := f.try("a", edited, ""); !api.HasCode(err, api.CodeConflict) {
		t.Errorf("saving would approve values that were never shown: %v", err)
	}

	f.trustAll()
	draft, err := f.Draft(api.AddRequest{Origin: f.origin, Name: "a", Entry: []byte(edited)})
	if f.check(err); draft.Args[2] != "first-value" || draft.File != shown.File {
		t.Errorf("the draft is %+v", draft)
	}
	f.put("a", edited, "")
	f.want(local, `{"a":{"command":"new","args":["-v","--token","first-value","postgres://u:second-value@other"]}}`)
	if _, err := f.try("copy", edited, ""); !api.HasCode(err, api.CodeLiteralSecret) {
		t.Errorf("a copy spreads the credential unasked: %v", err)
	}
}

func TestAnEditStaysInMogicksFileAndDialect(t *testing.T) {
	f := newFixture(t)
	f.write(mogick, `{"servers": [/* one */ {"name": "a", "command": ["x", "${LITERAL}"], "timeout": 500}, {"url": "https://h", "name": "b"},]}`)
	f.trustAll()
	common := string(f.Inspect(f.rows()[0]).Entry.Common)
	if want := `{"command":"x","args":["$${LITERAL}"],"disabled":true,"timeout_ms":500}`; common != want {
		t.Errorf("got %s, want %s", common, want)
	}
	f.put("a", strings.Replace(common, `"disabled":true`, `"scope":"session"`, 1), "")
	f.want(mogick, `{"servers": {/* one */ "a": {"type":"local","command":["x","${LITERAL}"],"enabled":true,"timeout":500,"scope":"session"}, "b": {"url": "https://h"},}}`)
	f.want(local, "")
	if !f.registry.Approved(f.origin.Dir, f.rows()[1].Entry) {
		t.Error("turning the array into an object cost an approval")
	}
	if _, err := f.try("a", `{"command": "${X}"}`, ""); err == nil {
		t.Error("a variable went into a file that has none")
	}
}

func TestRemoveCanBeUndone(t *testing.T) {
	f := newFixture(t)
	const text = `{"servers": {"a": {"command": "x" /* why */}, "b": {"command": "y"}}}`
	f.write(local, text)
	remove := func() api.RestoreRequest {
		result, err := f.Remove(t.Context(), api.RemoveRequest{Origin: f.origin, Name: "a"})
		f.check(err)
		return api.RestoreRequest{Undo: result.Undo}
	}
	undo := remove()
	f.want(local, `{"servers": {"b": {"command": "y"}}}`)
	f.check(f.Restore(t.Context(), undo))
	f.want(local, text)
	if err := f.Restore(t.Context(), undo); !api.HasCode(err, api.CodeNotFound) || f.rows()[0].Denied != api.StateBlocked {
		t.Errorf("a second undo gave %v; the row is %+v", err, f.rows()[0])
	}

	undo = remove()
	f.write(local, `{"servers": {"a": {"command": "newer"}}}`)
	if err := f.Restore(t.Context(), undo); !api.HasCode(err, api.CodeConflict) {
		t.Errorf("got %v", err)
	}
	f.write(local, `{"servers": {"c": {"command": "z"}}}`)
	f.check(f.Restore(t.Context(), undo))
	f.want(local, `{"servers": {"c": {"command": "z"}, "a": {"command": "x" /* why */}}}`)
}

func TestRemoveSaysWhereTheEntryIs(t *testing.T) {
	f := newFixture(t)
	f.write(global, `{"a": {"command": "x"}}`)
	_, err := f.Remove(t.Context(), api.RemoveRequest{Origin: f.origin, Name: "a"})
	if !api.HasCode(err, api.CodeNotFound) || !strings.Contains(err.Error(), "add --global") {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(f.origin.Dir); len(left) > 0 {
		t.Errorf("the project now holds %v", left)
	}
}

func TestANewServerDoesNotInheritItsNamesakesSwitch(t *testing.T) {
	f := newFixture(t)
	f.put("a", `{"command": "x"}`, "")
	f.check(f.registry.SetEnabled(f.origin.Dir, f.rows()[0].Entry, false))
	f.write(local, "{}")
	if f.put("a", `{"command": "y"}`, ""); f.rows()[0].Denied != "" {
		t.Errorf("the row is %+v", f.rows()[0])
	}
}

func TestSettingsChangeOnlyTheirOwnBytes(t *testing.T) {
	f := newFixture(t)
	const text = "# mine\r\n[model]\r\nidle_ttl_secs = 1\r\n\r\n[mcp.session]\r\nidle_ttl_secs  =  600 # ten minutes\r\n"
	f.write(toml, text)
	want := api.Settings{SessionIdleTTLSecs: 0, ProjectIdleTTLSecs: 600, MaxProjects: 5}
	f.check(f.SetSettings(t.Context(), want))
	f.want(toml, strings.Replace(text, "600", "0", 1))

	want = api.Settings{SessionIdleTTLSecs: 1, ProjectIdleTTLSecs: 2, MaxProjects: 3, WithholdChangedTools: true}
	if f.check(f.SetSettings(t.Context(), want)); f.registry.Settings().API() != want {
		t.Errorf("got %+v", f.registry.Settings())
	}
	f.write(toml, "[broken")
	if f.SetSettings(t.Context(), want) == nil || !api.HasCode(f.SetSettings(t.Context(), api.Settings{}), api.CodeInvalid) {
		t.Error("a broken file or an empty pool was accepted")
	}
	f.want(toml, "[broken")
}

func TestAdviceNamesCredentialsAndSharedBrowsers(t *testing.T) {
	f := newFixture(t)
	for entry, want := range map[string]string{
		`{"command": "npx", "args": ["@playwright/mcp@latest"], "scope": "project"}`:                  "browser browser ",
		`{"command": "node", "args": ["/x/node_modules/@playwright/mcp/cli.js"], "scope": "session"}`: "browser ",
		`{"command": "/bin/chrome-devtools-mcp", "args": ["--isolated=true"], "scope": "session"}`:    "",
		`{"command": "files", "args": ["/code/playwright"], "env": {"TOKEN": "${TOKEN}"}}`:            "",
		`{"command": "x", "env": {"TOKEN": "abcd1234"}}`:                                              "secrets ",
	} {
		f.write(local, `{"a": `+entry+`}`)
		got := ""
		for _, finding := range Advise(f.rows()[0].Entry) {
			got += finding.Check + " "
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
	hints := f.put("a", `{"command": "npx", "args": ["@playwright/mcp"]}`, "").Hints
	if len(hints) != 1 || !strings.Contains(joined(hints), "the argument --isolated") {
		t.Errorf("hints: %q", hints)
	}
}

func TestDroppedKeysAreThoseWhoseLossMatters(t *testing.T) {
	old := `{"type":"stdio","command":"a","args":[],"env":{"A":"1","a.b":"2"},"headers":{"x-team":"3","K":"4"},"scope":"session","max_in_flight":2}`
	next := `{"command":"b","env":{"A":"5"},"headers":{"X-Team":"6"},"maxConcurrentCalls":3}`
	if got := strings.Join(droppedKeys([]byte(old), []byte(next)), " "); got != "env.a.b headers.K scope" {
		t.Errorf("got %s", got)
	}
}
