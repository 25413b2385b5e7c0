package history

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

const secret = "correct-horse-battery"

func open(t *testing.T, dir string) *Log {
	l := Open(state.Dirs{State: dir}, redact.NewMasker(secret))
	t.Cleanup(l.Close)
	return l
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func call(tool, arguments string) Call {
	return Call{Activity: api.Activity{
		Time: time.Now().UnixMilli(), Agent: "codex", Session: "s1", Project: "/shop", Server: "files", Tool: tool,
		Outcome: api.OutcomeOK, DurationMs: 5, Arguments: []byte(arguments),
	}}
}

func search(l *Log, query api.HistoryQuery) []api.Activity { return slices.Collect(l.Search(query)) }

func toolsOf(found []api.Activity) string {
	var tools []string
	for _, a := range found {
		tools = append(tools, a.Tool)
	}
	return strings.Join(tools, " ")
}

func onDisk(t *testing.T, dir string) (all string) {
	must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		all += string(content)
		return err
	}))
	return all
}

func TestEachFilterFindsItsCallsAndNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, t.TempDir())
		l.End(CallID{}, call("old", `{"outcome":"error","server":"db","durationMs":9000}`))
		time.Sleep(49 * time.Hour)
		since := time.Now().UnixMilli()
		l.End(CallID{}, call("write", `{"content":"`+strings.Repeat("x", 1e5)+`","path":"C:\\Code\\\u4e2d<1>.md"}`))
		slow := call("query", `{"outcome":"ok"}`)
		slow.Agent, slow.Session, slow.Project, slow.Server, slow.DurationMs, slow.Outcome = "Zed", "s2", "/blog", "db", 1500, api.OutcomeError
		slow.Reply = []byte(`{"result":{"content":[{"type":"image"},{"type":"text","text":"no such table"}],"isError":true}}`)
		l.End(CallID{}, slow)
		l.Note(api.Activity{Kind: api.ActivityStopped, Server: "db", Tool: "-"})
		l.Begin(CallID{"s1", 1}, call("wait", `{}`).Activity)
		time.Sleep(2 * time.Second)

		for _, c := range []struct {
			query api.HistoryQuery
			want  string
		}{
			{api.HistoryQuery{}, "wait query write old"},
			{api.HistoryQuery{Limit: 1}, "wait query"},
			{api.HistoryQuery{Since: since}, "wait query write"},
			{api.HistoryQuery{Agent: "zed"}, "query"},
			{api.HistoryQuery{Session: "s2"}, "query"},
			{api.HistoryQuery{Project: "/blog"}, "query"},
			{api.HistoryQuery{Server: "db"}, "query"},
			{api.HistoryQuery{Server: "db", Events: true}, "- query"},
			{api.HistoryQuery{Failed: true, Events: true}, "query"},
			{api.HistoryQuery{Outcome: api.OutcomeOK}, "write old"},
			{api.HistoryQuery{Outcome: api.OutcomeRunning}, "wait"},
			{api.HistoryQuery{SlowerThanMs: 1000}, "wait query"},
			{api.HistoryQuery{Words: []string{`c:\code\中<1>`, "WRITE"}}, "write"},
			{api.HistoryQuery{Words: []string{"such table"}}, "query"},
			{api.HistoryQuery{Words: []string{"session"}}, ""},
		} {
			if got := toolsOf(search(l, c.query)); got != c.want {
				t.Errorf("%+v found %q, want %q", c.query, got, c.want)
			}
		}
		l.End(CallID{"s1", 1}, call("wait", `{}`))
	})
}

func TestPromise9_NoSecretIsStoredOrShown(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir)
	must(t, l.SetMode(api.HistoryResults))
	straddling := strings.Repeat("x", afterMasking.text-12) + secret
	leaky := call(secret, `{"password":"hunter2hunter2","text":"`+straddling+`","list":["`+secret+`"]}`)
	leaky.Outcome, leaky.Request, leaky.Reply = api.OutcomeError, leaky.Arguments, []byte(`{"error":{"message":"bad key `+secret+`"}}`)
	l.Begin(CallID{"s1", 1}, leaky.Activity)
	l.End(CallID{}, leaky)
	l.Note(api.Activity{Kind: api.ActivityCrashed, Reason: message.Text(secret)})
	found := search(l, api.HistoryQuery{})
	payload, kept := l.Payload(found[1].Seq)
	shown, _ := json.Marshal([]any{found, payload})
	if all := string(shown) + onDisk(t, dir); !kept || strings.Contains(all, secret[:8]) || strings.Contains(all, "hunter2") {
		t.Errorf("kept %v: %s", kept, all)
	}
	l.End(CallID{"s1", 1}, leaky)
}

func TestShortenedArgumentsAreBoundedJSON(t *testing.T) {
	for _, arguments := range []string{
		`{"edits":[` + strings.Repeat(`{"old":"a","new":"b"},`, 5000) + `1],"path":"p"}`,
		`{"deep":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `,"path":"p"}`,
		`{"` + strings.Repeat("键", 5000) + `":` + strings.Repeat("9", 5000) + `,"path":"p"}`,
		"{\"bad\":\"\xff\", \n \"path\":\"p\"}",
	} {
		short := shorten(shorten([]byte(arguments), beforeMasking), afterMasking)
		if !json.Valid(short) || len(short) > 3*afterMasking.total || gjson.GetBytes(short, "path").Str != "p" {
			t.Errorf("%.40s became %s", arguments, short)
		}
	}
}

func TestResultsAreKeptOnlyWhileTheUserAsks(t *testing.T) {
	dir := t.TempDir()
	l, answered := open(t, dir), call("read", `{}`)
	answered.Request, answered.Reply = []byte(`{}`), []byte(`{"result":"the content"}`)
	for _, mode := range []api.HistoryMode{api.HistoryCalls, api.HistoryResults, api.HistoryCalls, api.HistoryOff} {
		must(t, l.SetMode(mode))
		l.End(CallID{}, answered)
		offered := slices.ContainsFunc(search(l, api.HistoryQuery{}), func(a api.Activity) bool { return a.HasPayload })
		if stored := strings.Contains(onDisk(t, dir), "the content"); stored != (mode == api.HistoryResults) || offered != stored {
			t.Errorf("%s: stored %v, offered %v", mode, stored, offered)
		}
	}
	follow := l.Follow(api.HistoryQuery{Limit: 10})
	if got := toolsOf(follow()); got != "read read read" {
		t.Errorf("recorded %q", got)
	}
	if must(t, l.Clear()); strings.Contains(onDisk(t, dir), "read") || len(follow()) > 0 {
		t.Errorf("left %q", onDisk(t, dir))
	}
}

func TestAHistoryThatWasSwitchedOffStaysOff(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).SetMode(api.HistoryOff))
	if mode := open(t, dir).Mode(); mode != api.HistoryOff {
		t.Errorf("after a restart it is %s", mode)
	}
	must(t, os.WriteFile(filepath.Join(dir, "history.json"), []byte("{"), 0o600))
	l := open(t, dir)
	if l.Mode() != api.HistoryOff || l.Problem() == nil {
		t.Errorf("with a damaged setting it is %s, and the problem is %v", l.Mode(), l.Problem())
	}
	if must(t, l.SetMode(api.HistoryCalls)); open(t, dir).Mode() != api.HistoryCalls || l.SetMode("on") == nil {
		t.Error("the mode was not stored, or a bad one was")
	}
}

func TestFollowingSeesEachCallOnce(t *testing.T) {
	l := open(t, t.TempDir())
	follow := l.Follow(api.HistoryQuery{Limit: 2})
	for i, want := range []string{"0", "1 0", "2 1"} {
		changed, c := l.Changed(), call(fmt.Sprint(i), `{}`)
		l.Begin(CallID{}, c.Activity)
		if <-changed; follow()[0].Outcome != api.OutcomeRunning {
			t.Error("the running call is not first")
		}
		if l.End(CallID{}, c); toolsOf(follow()) != want {
			t.Errorf("got %q, want %q", toolsOf(follow()), want)
		}
	}
}

func TestTheHistoryOutlivesACrashAndDamage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, copied := t.TempDir(), t.TempDir()
		l, failed := open(t, dir), call("done", `{}`)
		failed.Outcome, failed.Reason = api.OutcomeRefused, message.New("history.interrupted")
		l.Begin(CallID{"s1", 1}, failed.Activity)
		l.Begin(CallID{"s1", 2}, call("cut", `{}`).Activity)
		time.Sleep(2 * longCall)
		l.End(CallID{"s1", 1}, failed)
		time.Sleep(2 * flushPause)
		synctest.Wait()
		must(t, appendTo(l.calls.path(l.calls.current), []byte("\x00\x00\n{}\n{\"seq\":99999999999999999,\"kind\":\"ca")))
		must(t, os.CopyFS(copied, os.DirFS(dir))) // the files as a crash would leave them
		l.End(CallID{"s1", 2}, call("cut", `{}`))

		open(t, copied).End(CallID{}, call("later", `{}`))
		time.Sleep(2 * flushPause)
		synctest.Wait()
		found := search(open(t, copied), api.HistoryQuery{Events: true})
		if toolsOf(found) != "later cut done" || found[1].Outcome != api.OutcomeInterrupted {
			t.Fatalf("found %+v", found)
		}
		for _, language := range []message.Language{message.English, message.Chinese} {
			if got := found[2].Reason.In(language); got != failed.Reason.In(language) {
				t.Errorf("in %s the reason is %q", language, got)
			}
		}
	})
}

func TestADiskThatFailsIsReportedAndTriedAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "history")
	must(t, os.WriteFile(dir, nil, 0o600))
	l := open(t, filepath.Dir(dir))
	if l.End(CallID{}, call("lost", `{}`)); len(search(l, api.HistoryQuery{})) > 0 || l.Problem() == nil {
		t.Error("the failure went unnoticed")
	}
	must(t, os.Remove(dir))
	if l.End(CallID{}, call("kept", `{}`)); toolsOf(search(l, api.HistoryQuery{})) != "kept" || l.Problem() != nil {
		t.Errorf("the problem is %v", l.Problem())
	}
}

func TestTheHistoryIsBoundedInAgeAndSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, t.TempDir())
		for _, tool := range []string{"first", "second"} {
			l.End(CallID{}, call(tool, `{}`))
			time.Sleep(maxAge/2 + time.Hour)
		}
		if got := toolsOf(search(l, api.HistoryQuery{})); got != "second" {
			t.Errorf("kept %q", got)
		}
		for i := range uint64(120) { // files with holes take no time to write
			path := l.calls.path(segment{first: l.written + 1 + i})
			must(t, os.WriteFile(path, nil, 0o600))
			must(t, os.Truncate(path, segmentBytes))
		}
		l.End(CallID{}, call("third", `{}`))
		if got, files := toolsOf(search(l, api.HistoryQuery{Limit: 1})), len(l.calls.segments()); got != "third" || files*segmentBytes > maxBytes || files < 90 {
			t.Errorf("kept %q, and %d files", got, files)
		}
	})
}

func TestUsageSumsUpAndPointsOutOnlyServersLongUnused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, project := open(t, t.TempDir()), api.Project{Project: "/shop"}
		for _, name := range []string{"files", "db", "new", "forgotten"} {
			project.Servers = append(project.Servers, api.Server{Name: name, File: "/mcp.json", ContextTokens: 100})
		}
		failed := call("query", `{}`)
		failed.Server, failed.Outcome = "db", api.OutcomeError
		l.End(CallID{}, failed)
		l.End(CallID{}, call("read", `{}`))
		if unused := l.Usage([]api.Project{project}).Unused; len(unused) > 0 {
			t.Errorf("on the first day: %v", unused)
		}
		time.Sleep(unusedAfter + time.Hour)
		l.End(CallID{}, call("read", `{}`))
		l.Note(api.Activity{Kind: api.ActivityStarted, Server: "new"})
		usage := l.Usage([]api.Project{project})
		if got := fmt.Sprint(usage.Unused, usage.Agents, usage.Projects); got != "[{/shop db 100} {/shop forgotten 100}] [codex] [/shop]" {
			t.Errorf("got %s", got)
		}
		want := []api.ServerUsage{
			{Server: "files", Calls: 2, DurationMs: 10, LastCall: time.Now().UnixMilli()}, {Server: "db", Calls: 1, Errors: 1, DurationMs: 5, LastCall: failed.Time},
		}
		if !slices.Equal(usage.Servers, want) {
			t.Errorf("got %+v", usage.Servers)
		}
	})
}

func TestFormat1OpensWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the sample is of the day on which the test's clock starts
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-1"))))
		time.Sleep(time.Hour)
		l := open(t, dir)
		found := search(l, api.HistoryQuery{Events: true})
		if payload, _ := l.Payload(found[1].Seq); toolsOf(found) != "query write_file " || !strings.Contains(string(payload.Reply), "written") {
			t.Errorf("found %+v", found)
		}
	})
}

func TestCandidatesAreExactlyTheLinesThatHoldTheWord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(letters string, most int) string {
		out := make([]byte, 1+random.IntN(most))
		for i := range out {
			out[i] = letters[random.IntN(len(letters))]
		}
		return string(out)
	}
	for range 2000 {
		file, word := text("aaAbBc\n", 40), text("aaBc", 4)
		want := slices.DeleteFunc(strings.Split(file, "\n"), func(line string) bool { return !strings.Contains(lower(line), lower(word)) })
		var got []string
		for line := range newFilter(api.HistoryQuery{Words: []string{word}}).candidates([]byte(file)) {
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q gives %q, want %q", word, file, got, want)
		}
	}
}

func TestAPathFindsTheCallsThatNamedItFromTheirProject(t *testing.T) {
	l, project := open(t, t.TempDir()), t.TempDir()
	path := filepath.Join(project, "src", "app.ts")
	for i, c := range []struct{ tool, project, path string }{
		{"whole", "/other", path}, {"relative", project, "src/app.ts"}, {"dotted", project, "./src/app.ts"},
		{"deeper", project, "lib/src/app.ts"}, {"elsewhere", "/other", "src/app.ts"}, {"longer", project, "src/app.tsx"},
		{"inSubfolder", project, "app.ts"}, {"inSubfolder", project, "src/app.ts"},
	} {
		made := call(c.tool, `{"path":`+string(quoted(c.path))+`}`)
		if made.Project = c.project; c.tool == "inSubfolder" {
			made.Subfolder = filepath.Dir(path)
		}
		l.End(CallID{Number: uint64(i)}, made)
	}
	if got := toolsOf(search(l, api.HistoryQuery{Words: []string{path}})); got != "inSubfolder dotted relative whole" {
		t.Errorf("found %q", got)
	}
}

func TestACrashDuringAWaitForApprovalIsToldFromOneDuringTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, crashed := t.TempDir(), t.TempDir()
		l := open(t, dir)
		for i, tool := range []string{"allowed", "waiting"} {
			l.Begin(CallID{Number: uint64(i)}, call(tool, "{}").Activity)
			l.SetWaiting(CallID{Number: uint64(i)}, true)
		}
		time.Sleep(3 * longCall)
		l.SetWaiting(CallID{}, false)
		time.Sleep(2 * flushPause)
		synctest.Wait()
		must(t, os.CopyFS(crashed, os.DirFS(dir)))
		found := search(open(t, crashed), api.HistoryQuery{})
		if len(found) != 2 || !strings.Contains(found[0].Reason.String(), "has not run") || !strings.Contains(found[1].Reason.String(), "may have run") {
			t.Errorf("found %v", found)
		}
		for i := range 2 {
			l.End(CallID{Number: uint64(i)}, call("any", "{}"))
		}
		time.Sleep(2 * longCall)
	})
}
