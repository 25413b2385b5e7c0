package gateway

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

func names(servers []string, tools ...string) (all []string) {
	view := &View{}
	listed := &catalog.Catalog{}
	for _, tool := range tools {
		listed.Tools = append(listed.Tools, catalog.Item{Name: tool, JSON: []byte("{}")})
	}
	for _, server := range servers {
		view.Servers = append(view.Servers, Server{Name: server, Catalog: listed})
	}
	m := newRoutingTable(view)
	for _, s := range m.servers {
		for e := range s.offered(catalog.Tools) {
			if owner, _ := m.owner(e.name); owner == s && s.exposed.lists[catalog.Tools].byName[e.name] == e {
				all = append(all, e.name)
			}
		}
	}
	return all
}

func TestNamesAreTheSameInEveryRelease(t *testing.T) {
	got := names([]string{"db", "my.db", "io.github.vercel/next-devtools-mcp"}, "run", "a.b", "upgrade_to_the_next_major_version_of_react")
	want := []string{
		"db__run", "db__a_b", "db__upgrade_to_the_next_major_version_of_react",
		"my_db__run", "my_db__a_b", "my_db__upgrade_to_the_next_major_version__e20f6b",
		"io_github_vercel_next-devtools-mcp__run", "io_github_vercel_next-devtools-mcp__a_b",
		"io_github_verce-d68c23__upgrade_to_the_ne_e20f6b",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestNamesAreValidDistinctRoutableAndIndependentOfOrder(t *testing.T) {
	valid := regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`)
	some := rapid.SliceOfNDistinct(rapid.StringMatching(`(x{20}|x{45})?[a_./é-]{1,3}`), 1, 6, rapid.ID)
	for seed := range 500 {
		servers, tools := some.Example(seed), some.Example(seed+1000)
		got := slices.Sorted(slices.Values(names(servers, tools...)))
		slices.Reverse(servers)
		slices.Reverse(tools)
		again := slices.Sorted(slices.Values(names(servers, tools...)))
		if !slices.Equal(got, again) || len(slices.Compact(again)) != len(servers)*len(tools) ||
			slices.ContainsFunc(got, func(name string) bool { return !valid.MatchString(name) }) {
			t.Fatalf("servers %q with tools %q: %q", servers, tools, got)
		}
	}
}

func TestAToolCannotTakeAnothersHashedName(t *testing.T) {
	taken := names([]string{"s"}, "a.b", "a_b")[0]
	if got := names([]string{"s"}, "a.b", "a_b", taken[len("s__"):]); len(got) != 3 || got[2] != taken || got[0] == taken {
		t.Errorf("got %q", got)
	}
}

func TestSessionsShareOneExposedCatalog(t *testing.T) {
	servers := []Server{{Name: "s", Catalog: &catalog.Catalog{}}}
	if newRoutingTable(&View{Servers: servers}).servers[0].exposed != newRoutingTable(&View{Servers: slices.Clone(servers)}).servers[0].exposed {
		t.Error("the offer was built twice")
	}
}

func TestEachRevisionIsAnsweredInKind(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		st.server("s", legacy)
		st.edit(func(v *View) { v.Notes = []string{"Trust the project."} })
		for asked, want := range map[string]string{"2024-11-05": "2024-11-05", "2025-03-26": "2025-03-26", "2025-06-18": "2025-06-18", "2031-01-01": wire.Legacy} {
			agent := st.dial()
			agent.request(1, "initialize", fmt.Sprintf(`{"protocolVersion":%q}`, asked))
			agent.expect(`"protocolVersion":"`+want, `"instructions":"Trust the project.\n\n# Server s (tools s__*)\n\nUse s well."`)
		}
		st.edit(func(v *View) { v.Single, v.Notes = true, nil })
		agent := st.agent(modern)
		agent.request(1, "server/discover", `{}`)
		agent.expect(`"logging":{}},"instructions":"Use s well.","ttlMs":0,"cacheScope":"private","resultType":"complete"`)
		agent.request(2, "ping", `{}`)
		agent.expect(`"code":-32601`)
	})
}

func TestTheFirstListWaitsForASlowServerAndOnceForAMuteOne(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		st.set("slow", func(s *Server) { s.Pending = true })
		st.set("mute", func(s *Server) { s.Pending = true })
		agent := st.dial()
		agent.request(1, "initialize", `{}`)
		time.Sleep(greetingWait)
		agent.expect("protocolVersion")
		agent.request(2, "tools/list", `{}`)
		time.Sleep(4 * time.Second)
		st.server("slow", legacy, "work")
		agent.expectNothing()
		time.Sleep(time.Second)
		agent.expect(`"id":2`, "slow__work", "your list lacks: mute.")
		if got := agent.tools(); got != `["slow__work","mcp_connect","mcp_call"]` {
			t.Errorf("listed %s", got)
		}
	})
}

func TestAChangeIsAnnouncedOnceAndInTheNextList(t *testing.T) {
	inAllPairings(t, func(t *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		tag := ""
		if agent.meta != "" {
			tag = `subscriptionId":5`
			agent.request(5, "subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`)
			agent.expect("acknowledged", `{"toolsListChanged":true}`, tag)
			server.list(catalog.Prompts, `{"name":"unwanted"}`)
		}
		server.list(catalog.Tools, `{"name":"new"}`)
		agent.expect("notifications/tools/list_changed", tag)
		for range 3 {
			server.list(catalog.Tools, `{"name":"new"}`)
			agent.expectNothing()
		}
		st.set("s", func(s *Server) { s.Conn = nil })
		if got := agent.tools(); got != `["s__new"]` {
			t.Errorf("listed %s", got)
		}
	})
}

func TestAListRightAfterAChangeWaitsForTheNewOne(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		server, agent := st.server("s", legacy), st.agent(modern)
		for _, tool := range []string{"first", "second"} { // the second refresh rests a moment
			server.mu.Lock()
			server.lists["tools/list"] = `{"tools":[{"name":"` + tool + `"}]}`
			server.mu.Unlock()
			server.notify("tools/list_changed", `{}`)
		}
		agent.request(1, "tools/list", `{}`)
		time.Sleep(refreshWait / 2)
		agent.expect("s__second")
	})
}

func TestMCPCallReachesOnlyWhatTheListLacked(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		listed := st.server("listed", legacy, "work")
		st.set("lazy", func(s *Server) { s.Lazy = true })
		st.set("broken", func(s *Server) { s.Unavailable = errors.New("exited with code 3") })
		agent := st.agent(modern)
		through := func(server, tool string) {
			agent.request(1, "tools/call", fmt.Sprintf(`{"name":"mcp_call","arguments":{"server":%q,"tool":%q,"arguments":"{\"n\":1.0}"}}`, server, tool))
		}
		for range 2 { // an agent that has not listed on this connection may have on the last
			through("listed", "work")
			agent.expect(isError, "call listed__work directly")
			through("listed", "Work")
			agent.expect(isError)
			agent.tools()
		}
		listed.expectNothing()

		agent.request(1, "tools/call", `{"name":"mcp.connect","arguments":{"server":"broken"}}`)
		agent.expect(isError, "exited with code 3")
		st.holdCalls()
		agent.request(1, "tools/call", `{"name":"mcp_connect","arguments":{"server":"lazy"}}`)
		lazy := st.server("lazy", legacy, "wake")
		st.admitHeld()
		agent.expect("lazy__wake", "inputSchema", "Use lazy well.")
		for _, tool := range []string{"wake", "lazy__wake"} {
			through("lazy", tool)
			lazy.reply(lazy.expect(`{"name":"wake","arguments":{"n":1.0}}`), done)
			agent.expect(`"content":[]`)
		}
		agent.tools()
		through("lazy", "wake")
		agent.expect(isError, "call lazy__wake directly")
	})
}

func TestSearchFindsWhatIsNotWithheldAndStartsNothing(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		server := st.server("s", legacy, "read_file", "delete_file", "send_mail")
		st.set("s", func(s *Server) { s.Withheld = map[string]message.Message{"delete_file": message.Text("switched off")} })
		st.set("lazy", func(s *Server) { s.Lazy = true })
		st.edit(func(v *View) { v.Search = true })
		agent := st.agent(legacy)
		if got := agent.tools(); got != `["mcp_search","mcp_call"]` {
			t.Errorf("listed %s", got)
		}
		st.holdCalls()
		agent.request(1, "tools/call", `{"name":"mcp_search","arguments":{"query":"file"}}`)
		if got := agent.expect().Get("result.content.0.text|@fromstr|[tools.#.tool,serversNotSearched]").Raw; got != `[["read_file"],["lazy"]]` {
			t.Errorf("found %s", got)
		}
		st.admitHeld()
		agent.request(2, "tools/call", `{"name":"mcp_call","arguments":{"server":"s","tool":"read_file"}}`)
		server.expect(`{"name":"read_file","arguments":{}}`)
	})
}

func TestInitializeIsAnsweredBeforeWhatIsPipelinedBehindIt(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		st.set("slow", func(s *Server) { s.Pending = true })
		agent := st.dial()
		agent.request(1, "initialize", `{}`)
		agent.request(2, "ping", `{}`)
		agent.expect(`"id":1`)
		agent.expect(`"id":2`)
	})
}
