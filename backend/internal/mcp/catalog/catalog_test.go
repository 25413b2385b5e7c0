package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"mcpool/backend/internal/platform/state"
)

func TestAnItemIsMendedOnlyWhereAgentsWouldRefuseTheList(t *testing.T) {
	const sound = `{ "name":"a", "inputSchema":{"type":"object","maximum":1e400}, "annotations":{"x":1}, "new":null }`
	for input, want := range map[string]string{
		sound:          sound,
		`{"name":"a"}`: `{"name":"a","inputSchema":{"type":"object"}}`,
		`{"name":"a","inputSchema":{"properties":{"n":{}}}}`:           `{"name":"a","inputSchema":{"properties":{"n":{}},"type":"object"}}`,
		`{"name":"a","inputSchema":{"type":["null","object"]}}`:        `{"name":"a","inputSchema":{"type":"object"}}`,
		`{"name":"a","inputSchema":{"type":"object","required":null}}`: `{"name":"a","inputSchema":{"type":"object"}}`,
		`{"name":"a","description":null,"inputSchema":null}`:           `{"name":"a","inputSchema":{"type":"object"}}`,
		`{"name":"a","inputSchema":{"type":"object","properties":[]}}`: `{"name":"a","inputSchema":{"type":"object"}}`,
	} {
		if item, err := NewItem(Tools, []byte(input)); err != nil || string(item.JSON) != want || item.Name != "a" {
			t.Errorf("%s: got %s, %v", input, item.JSON, err)
		}
	}
	if item, _ := NewItem(Resources, []byte(`{"uri":"a:b"}`)); string(item.JSON) != `{"uri":"a:b","name":"a:b"}` {
		t.Errorf("a resource without a name became %s", item.JSON)
	}
}

func TestMembersAreMendedAtEveryDepthThatAgentsCheck(t *testing.T) {
	const referring = `"outputSchema":{"items":[{}],"$defs":{"a/b c":{"$ref":"#/items/0"}},"not":{"$ref":"#/$defs/a~1b%20c"}}`
	for _, c := range []struct {
		kind        Kind
		given, want string
	}{
		{Tools, `"outputSchema":{"properties":{"any":true,"none":false}}`, `"outputSchema":{"properties":{"any":{},"none":{"not":{}}}}`},
		{Tools, `"annotations":{"readOnlyHint":"yes","title":null,"openWorldHint":false}`, `"annotations":{"openWorldHint":false}`},
		{Tools, `"outputSchema":{"anyOf":[{"$ref":"#/$defs/gone"}]},"size":"L"`, `"size":"L"`},
		{Tools, `"outputSchema":{"properties":{"any":[]},"required":["any"]}`, `"outputSchema":{"properties":{"any":{}},"required":["any"]}`},
		{Tools, referring, referring},
		{Tools, `"icons":[{"url":"a"}],"execution":{"taskSupport":true},"title":"A"`, `"title":"A"`},
		{Prompts, `"arguments":[{"name":"n","description":null,"required":null}]`, `"arguments":[{"name":"n"}]`},
		{Resources, `"size":"1","annotations":{"priority":5,"lastModified":"2026-01-01T10:00:00","audience":["user"]}`, `"annotations":{"audience":["user"]}`},
	} {
		const front = `{"name":"a","uri":"a:b","inputSchema":{"type":"object"},`
		if item, err := NewItem(c.kind, []byte(front+c.given+"}")); err != nil || string(item.JSON) != front+c.want+"}" {
			t.Errorf("%s: got %s, %v", c.given, item.JSON, err)
		}
	}
}

func TestAnItemBeyondMendingIsRefusedWithAReason(t *testing.T) {
	for input, want := range map[string]string{
		`{"name":"a","inputSchema":{"type":"string"}}`:             "does not describe an object",
		`{"name":"a","inputSchema":{"required":true}}`:             "required has the wrong type",
		`{"name":"a","inputSchema":{"properties":{"n":"string"}}}`: "its inputSchema.properties.n has the wrong type",
		`{"name":"a","description":7}`:                             "description has the wrong type",
		`{"name":"a","name":"b"}`:                                  "no single name",
		`"a"`:                                                      "no single name",
	} {
		if _, err := NewItem(Tools, []byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}

func sample() *Catalog {
	return &Catalog{
		Protocol: "2025-11-25", Instructions: "Be brief.",
		Info: []byte(`{"name":"notes","version":"1"}`), Capabilities: []byte(`{"tools":{}}`),
		Tools:     []Item{{"find", []byte(`{"name": "find", "description":"a < b", "inputSchema":{"type":"object"}}`)}},
		Prompts:   []Item{{"greet", []byte(`{"name":"greet"}`)}},
		Resources: []Item{{"note://a", []byte(`{"uri":"note://a","name":"a"}`)}},
		Templates: []Item{{"note://{id}", []byte(`{"uriTemplate":"note://{id}","name":"note"}`)}},
		Faulty:    map[string]string{"odd": "its title has the wrong type"},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1")))
	if got := OpenStore(dir).Get("notes"); got == nil || !got.Equal(sample()) || got.Templates[0].Name != "note://{id}" {
		t.Errorf("got %+v", got)
	}
}

func TestACatalogComesBackByteForByteAndKeepsItsPointer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "catalog")
	must(t, OpenStore(dir).Put("k", sample(), true))
	store := OpenStore(dir)
	first := store.Get("k")
	must(t, store.Put("k", sample(), true))
	if first == nil || !first.Equal(sample()) || store.Get("k") != first {
		t.Fatalf("got %+v, then %p for %p", first, store.Get("k"), first)
	}
	must(t, store.Put("k", sample().With(Tools, nil), true))
	if len(store.Get("k").Tools) != 0 || store.Get("other") != nil {
		t.Error("the store answers with the wrong catalog")
	}
}

func TestACatalogThatIsNotRetainedLeavesMemoryWithWhatWasDerivedFromIt(t *testing.T) {
	store := OpenStore(t.TempDir())
	freed := make(chan struct{})
	must(t, store.Put("k", sample(), true))
	memo := NewMemo(func(*Catalog, int) *[64]byte { return new([64]byte) })
	derived := memo.Of(store.Get("k"), 1)
	if runtime.GC(); memo.Of(store.Get("k"), 1) != derived || memo.Of(store.Get("k"), 2) == derived {
		t.Error("the memo does not keep one value for each key")
	}
	runtime.AddCleanup(derived, func(freed chan struct{}) { close(freed) }, freed)
	store.Retain(nil)
	for range 1000 {
		runtime.GC()
		select {
		case <-freed:
			if got := store.Get("k"); got == nil || !got.Equal(sample()) {
				t.Errorf("came back as %+v", got)
			}
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
	t.Error("still in memory")
}

func TestACatalogThatMustNotPersistLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	store := OpenStore(dir)
	must(t, store.Put("k", sample(), true))
	must(t, store.Put("k", sample(), false))
	runtime.GC()
	if files, _ := os.ReadDir(dir); len(files) != 0 || store.Get("k") == nil {
		t.Errorf("%d files, in memory: %v", len(files), store.Get("k") != nil)
	}
}

func TestADamagedFileIsReplacedAndANewerOneIsNot(t *testing.T) {
	store := OpenStore(t.TempDir())
	must(t, os.WriteFile(store.file("damaged").Path, []byte("{"), 0o600))
	must(t, os.WriteFile(store.file("newer").Path, []byte(`{"version":2}`), 0o600))
	must(t, store.Put("damaged", sample(), true))
	if OpenStore(store.dir).Get("damaged") == nil {
		t.Error("the damaged file is still there")
	}
	if err := store.Put("newer", sample(), true); !errors.Is(err, state.ErrNewer) || store.Get("newer") == nil {
		t.Errorf("got %v, in memory: %v", err, store.Get("newer") != nil)
	}
}

func TestTheOldestFilesGoWhenTheDiskLimitIsPassed(t *testing.T) {
	store := OpenStore(t.TempDir())
	old := store.file("old").Path
	must(t, os.WriteFile(old, nil, 0o600))
	must(t, os.Truncate(old, maxDiskBytes))
	must(t, os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)))
	must(t, store.Put("new", sample(), true))
	store.Retain(nil)
	if files, _ := os.ReadDir(store.dir); len(files) != 1 || OpenStore(store.dir).Get("new") == nil {
		t.Errorf("left %v", files)
	}
}
