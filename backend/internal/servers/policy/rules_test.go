package policy

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/state"
)

var (
	inShop = Server{Project: "/shop", File: "/mcp.json", Name: "db", Agent: "codex"}
	inBlog = Server{Project: "/blog", File: "/mcp.json", Name: "db", Agent: "zed"}
)

const (
	query    = `{"name":"query","description":"Read rows","inputSchema":{"type":"object"}}`
	list     = `{"name":"list","annotations":{"readOnlyHint":true}}`
	drop     = `{"name":"drop","annotations":{"destructiveHint":true}}`
	dropTemp = `{"name":"drop_temp/all"}`
)

func tools(definitions ...string) *catalog.Catalog {
	c := &catalog.Catalog{}
	for _, definition := range definitions {
		c.Tools = append(c.Tools, catalog.Item{Name: gjson.Get(definition, "name").Str, JSON: []byte(definition)})
	}
	return c
}

func open(t *testing.T, dirs state.Dirs) *Policy {
	t.Helper()
	return Open(dirs)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rule reads "off PATTERN", then any of a project's path, an agent's name and * for all servers.
func rule(text string) api.Rule {
	words := strings.Fields(text)
	r := api.Rule{Server: "db", Action: api.RuleAction(words[0]), Pattern: words[1]}
	for _, word := range words[2:] {
		switch {
		case word == api.AnyServer:
			r.Server = word
		case word[0] == '/':
			r.Project = word
		default:
			r.Agent = word
		}
	}
	return r
}

func withheld(p *Policy, s Server, c *catalog.Catalog) string {
	return strings.Join(slices.Sorted(maps.Keys(p.Withheld(s, c, false))), " ")
}

func TestTheMostSpecificRuleWinsAndAmongEqualsTheStrictest(t *testing.T) {
	for rules, want := range map[string]string{
		"off drop":                                 "drop",
		"off drop*":                                "drop drop_temp/all",
		"off @writes":                              "drop drop_temp/all query",
		"off @writes codex *":                      "drop drop_temp/all query",
		"off @writes CODEX":                        "drop drop_temp/all query",
		"off @writes zed, off list /blog":          "",
		"off @writes, on query":                    "drop drop_temp/all",
		"off @writes, ask drop*":                   "query",
		"off *, on @writes":                        "list",
		"on *, off @writes":                        "drop drop_temp/all query",
		"off drop*, on drop_temp*":                 "drop",
		"on drop*, off *all":                       "drop_temp/all",
		"off drop, on drop /shop":                  "",
		"off drop, on drop codex":                  "",
		"off drop *, on drop":                      "",
		"off * codex, on query codex":              "drop drop_temp/all list",
		"off @writes codex *, on query /shop":      "drop drop_temp/all query",
		"on query codex, off query /shop":          "query",
		"off @writes codex *, on drop codex /shop": "drop_temp/all query",
	} {
		var all []api.Rule
		for text := range strings.SplitSeq(rules, ",") {
			all = append(all, rule(text))
		}
		p := Open(state.Dirs{State: t.TempDir()})
		p.rules.Store(newRuleSet(all))
		if got := withheld(p, inShop, tools(query, list, drop, dropTemp)); got != want {
			t.Errorf("%s: withheld %q, want %q", rules, got, want)
		}
	}
}

func TestChoicesLastAndAnUndoneRuleLeavesNoException(t *testing.T) {
	dirs := state.DirsAt(t.TempDir())
	for _, step := range []struct{ rule, shop, blog string }{
		{"off drop /shop", "drop", ""},
		{"off drop", "drop", "drop"},
		{"on drop /shop", "", "drop"},
		{"off drop", "drop", "drop"},
		{"on drop", "", ""},
		{"on query", "", ""},
		{"off @writes", "drop", "drop"},
	} {
		must(t, open(t, dirs).Choose(rule(step.rule)))
		p, c := open(t, dirs), tools(query, drop)
		if shop, blog := withheld(p, inShop, c), withheld(p, inBlog, c); shop != step.shop || blog != step.blog {
			t.Errorf("after %s: shop %q, blog %q", step.rule, shop, blog)
		}
	}
}

func TestABadRuleIsRefusedWithItsCompany(t *testing.T) {
	p := open(t, state.DirsAt(t.TempDir()))
	for _, bad := range []string{"off @write", "off drop[", "maybe drop"} {
		if err := p.Set(rule("off query"), rule(bad)); !api.HasCode(err, api.CodeInvalid) || len(p.Rules()) > 0 {
			t.Errorf("%s: %v, leaving %v", bad, err, p.Rules())
		}
	}
}

func TestDamagedRulesSwitchEveryToolOffUntilTheyAreMendedOrReset(t *testing.T) {
	for _, damage := range []string{
		"", `{"version":2,"data":{"rules":[{"serv`, `{"version":2,"data":{}}`, `{"version":9,"data":{"rules":[]}}`,
		`{"version":1,"data":{"switchez":{},"accepted":{}}}`, `{"version":2,"data":{"rules":[{"server":"db","pattern":"drop","action":"of"}]}}`,
	} {
		dirs := state.DirsAt(t.TempDir())
		must(t, open(t, dirs).Set(rule("off drop")))
		path := dirs.StatePath("tools.json")
		whole, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte(damage), 0o600))

		p, c := open(t, dirs), tools(list, drop)
		_, refusal := p.Permit(callOf(inShop, list))
		if withheld(p, inShop, c) != "drop list" || refusal == nil || p.Set(rule("on list")) == nil || !strings.Contains(p.Problem().Error(), path) {
			t.Errorf("%s: withheld %q; the problem is %v", damage, withheld(p, inShop, c), p.Problem())
		}
		must(t, open(t, dirs).Reset())
		if kept, _ := os.ReadFile(path + ".damaged"); string(kept) != damage || withheld(open(t, dirs), inShop, c) != "" {
			t.Errorf("%s: a reset kept %q", damage, kept)
		}
		must(t, os.WriteFile(path, whole, 0o600))
		if p.Reload(); withheld(p, inShop, c) != "drop" {
			t.Errorf("%s: once mended, withheld %q", damage, withheld(p, inShop, c))
		}
	}
}

func TestEveryStoredFormatOpensWhole(t *testing.T) {
	for _, format := range []string{"format-1", "format-2"} {
		dirs := state.Dirs{State: t.TempDir()}
		must(t, os.CopyFS(dirs.State, os.DirFS(filepath.Join("testdata", format))))
		for range 2 { // the second time reads what the first has migrated
			p := open(t, dirs)
			if diff := cmp.Diff([]api.Rule{rule("off drop"), rule("on drop /shop"), rule("off vacuum")}, p.Rules()); diff != "" {
				t.Errorf("%s: %s", format, diff)
			}
			changes := p.Review(inShop, tools(described("Mail rows")), nil).Changes
			if !slices.Equal(p.Changed(inShop, tools(query, drop)), []string{"drop"}) || !strings.Contains(changes[0].Previous, "Read rows") {
				t.Errorf("%s: %+v", format, changes)
			}
		}
	}
}

func TestAMigrationThatCannotBeSavedLosesNothing(t *testing.T) {
	dirs := state.Dirs{State: t.TempDir()}
	must(t, os.CopyFS(dirs.State, os.DirFS(filepath.Join("testdata", "format-1"))))
	obstacle := dirs.StatePath("tools", "accepted")
	must(t, os.WriteFile(obstacle, nil, 0o600))
	p := open(t, dirs)
	if withheld(p, inBlog, nil) != "drop vacuum" || p.Set(rule("ask query")) == nil {
		t.Fatalf("the rules are %v", p.Rules())
	}
	must(t, os.Remove(obstacle))
	if p.Release(); len(p.Changed(inShop, tools(query, drop))) != 1 {
		t.Error("what was accepted is forgotten")
	}
	must(t, p.Set(rule("ask query")))
	if p = open(t, dirs); len(p.Rules()) != 4 || len(p.Changed(inShop, tools(query, drop))) != 1 {
		t.Errorf("the rules are %v", p.Rules())
	}
}
