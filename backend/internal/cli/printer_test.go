package cli

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// hostile sets the title, hides text, goes back to the line's start, turns text round and forges a line.
const hostile = "a\x1b]0;title\x07\x1b[8m\r\u009b2J\u202e\U000e0041\nFORGED"

var ownColours = regexp.MustCompile("\x1b\\[(0|1|2|31|32|33|36)m")

func captured(colour bool, draw func(*app)) string {
	var text strings.Builder
	p := &printer{w: &text, colour: colour}
	draw(&app{out: p, err: p, dirs: state.DirsAt("/home/u")})
	return text.String()
}

func TestForeignTextNeverActsOnTheTerminal(t *testing.T) {
	const h = hostile
	quoted, _ := json.Marshal(h)
	withText := func(template string) json.RawMessage {
		return []byte(strings.ReplaceAll(template, "H", string(quoted)))
	}
	server := api.Server{
		Name: h, Source: h, File: h, Scope: h, State: h, Reason: message.Text(h), Target: h, Hides: []string{h}, Action: &api.Action{Fix: message.Text(h)},
		Instances: []api.Instance{{Session: h, Environment: h}},
	}
	project := api.Project{Project: h, Servers: []api.Server{server}, Problems: []api.Problem{{File: h, Message: message.Text(h)}}}
	tool := api.Tool{Name: h, Description: h, Definition: withText(`{"inputSchema":{"properties":{H:{"enum":[H],"description":H}}}}`)}
	status := api.Status{
		Version: h, Projects: []api.Project{project}, Sessions: []api.Session{{ID: h, Agent: h, Project: h}},
		Needs: []api.Need{{Message: message.Text(h), Action: api.Action{Fix: message.Text(h)}}},
	}
	waiting := []api.WaitingCall{{ID: h, Agent: h, Project: h, Server: h, Tool: h}}
	review := api.TrustReview{Project: h, Entries: []api.TrustEntry{{Name: h, File: h, Target: message.Text(h), Text: h, Previous: h + h}}}
	result := gjson.ParseBytes(withText(`{"content":[{"text":H},{"type":H,"uri":H},{"resource":{"text":H}}]}`))

	for name, draw := range map[string]func(*app){
		"list":   func(a *app) { a.printProject(project) },
		"status": func(a *app) { a.printStatus(status, waiting, time.Time{}) },
		"trust":  func(a *app) { a.printReview(a.out, review) },
		"add": func(a *app) {
			a.printAdded(h, api.AddResult{File: h, Replaced: h, Dropped: []string{h}, Hints: []message.Message{message.Text(h)}}, project.Servers)
		},
		"reload": func(a *app) { a.printReloaded(api.ReloadResult{Retried: []string{h}}) },
		"tools":  func(a *app) { a.printCatalog(api.Catalog{Tools: []api.Tool{tool}}) },
		"tool":   func(a *app) { a.printTool(tool) },
		"call":   func(a *app) { a.printResult(result) },
		"logs":   func(a *app) { _ = a.printLog([]api.LogLine{{Session: h, Text: h}, {Stream: "pool", Text: h}}) },
		"doctor": func(a *app) {
			a.printFindings([]api.Finding{{Level: api.LevelError, Check: h, Server: h, Message: message.Text(h), Fix: message.Text(h)}})
		},
		"error": func(a *app) { a.complain(errors.Join(&api.Error{Message: message.Text(h), Fix: message.Text(h)})) },
		"json":  func(a *app) { _ = a.out.json(status) },
	} {
		text := ownColours.ReplaceAllString(captured(true, draw), "")
		acts := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) })
		forged := name != "call" && strings.Contains(text, "\nFORGED") // a call prints nothing but the server's lines
		if acts || forged || !strings.Contains(text, "title") {
			t.Errorf("%s printed %q", name, text)
		}
	}
}

func TestJSONKeepsTheValueThatItEscapes(t *testing.T) {
	text := captured(false, func(a *app) { _ = a.out.json([]any{hostile, json.RawMessage("9007199254740993")}) })
	if values := gjson.Parse(text).Array(); values[0].Str != hostile || values[1].Raw != "9007199254740993" {
		t.Errorf("got %s", text)
	}
}

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	got := captured(true, func(a *app) {
		a.out.table("", [][]styled{{red("文件"), plain("x")}, {plain("files"), plain("y")}, {plain("z")}})
	})
	if want := "文件   x\nfiles  y\nz\n"; ownColours.ReplaceAllString(got, "") != want {
		t.Errorf("got %q", got)
	}
	if got := fit("文件 and more", 6); got != "文件 …" {
		t.Errorf("cut to %q", got)
	}
}

func TestTheSpinnerShowsOnlyForALongWaitAndLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spin := func(wait time.Duration) string {
			done := make(chan struct{})
			time.AfterFunc(wait, func() { close(done) })
			return captured(false, func(a *app) { a.err.animate("Starting", done) })
		}
		if got := spin(spinnerDelay / 2); got != "" {
			t.Errorf("a short wait showed %q", got)
		}
		if got := spin(2 * spinnerDelay); !strings.HasSuffix(got, " Starting"+eraseLine) {
			t.Errorf("a long wait showed %q", got)
		}
	})
}

func TestListGivesEachCauseOnce(t *testing.T) {
	blocked := func(name string) api.Server {
		return api.Server{
			Name: name, Source: "project", Scope: "project", Target: "run " + name,
			State: api.StateBlocked, Reason: message.Text(api.ReasonUntrusted), Action: &api.Action{Fix: message.Text("run mcpool trust")},
		}
	}
	got := captured(false, func(a *app) {
		a.printProject(api.Project{Project: "/home/u/api", Servers: []api.Server{blocked("db"), blocked("docs"), {
			Name: "files", Source: "global", Scope: "project", Transport: "stdio", Target: "npx files", Tools: 14, SharedBy: 3,
			State: api.StateConnected, Instances: []api.Instance{{MemoryBytes: 61e6}}, Displaced: true, WhyText: message.New("status.why-read-only"),
		}}})
	})
	const want = `~/api  not trusted

   NAME   SOURCE   SCOPE    TOOLS  STATE                        RUNS
!  db     project  project  -      blocked: untrusted project   run db
!  docs   project  project  -      blocked: untrusted project   run docs
●  files  global   project  14     running, shared by 3, 61 MB  npx files

Scope of files: all its tools are read-only.
Global servers start in an empty folder until you run ` + "`mcpool trust`" + ` here.

! db, docs: untrusted project
  fix: run mcpool trust
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
