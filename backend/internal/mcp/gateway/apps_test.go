package gateway

import (
	"fmt"
	"strings"
	"testing"

	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

const (
	withApps = `{"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`
	showTool = `{"name":"show","_meta":{"ui":{"resourceUri":"ui://app/page"},"ui/resourceUri":"ui://app/page"}}`
)

func pageOnly(name string) string {
	return fmt.Sprintf(`{"name":%q,"_meta":{"ui":{"visibility":["app"]}}}`, name)
}

func TestEachToolsPageIsReadFromItsOwnServerThoughNoneListsIt(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		a, b := st.server("a", legacy).offer(catalog.Tools, showTool), st.server("b", modern).offer(catalog.Tools, showTool)
		if !strings.Contains(a.greeting.Raw, wire.ExtensionApps) || !strings.Contains(b.greeting.Raw, wire.ExtensionApps) {
			t.Errorf("the servers were greeted with %s and %s", a.greeting, b.greeting)
		}
		agent := st.agentWith(legacy, withApps)
		agent.request(1, "tools/list", `{}`)
		const alias = "ui://mcpool/b/ui://app/page"
		agent.expect(`{"ui":{"resourceUri":"ui://app/page"},"ui/resourceUri":"ui://app/page"}`,
			`{"ui":{"resourceUri":"`+alias+`"},"ui/resourceUri":"`+alias+`"}`)
		agent.read(alias, b, "ui://app/page")
		agent.read("ui://app/page", a, "ui://app/page")
	})
}

func TestAPageCallsItsServersToolByTheBareNameUnlessThatIsAGuess(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		const forModel = `{"name":"secret","_meta":{"ui":{"visibility":["model"]}}}`
		a := st.server("a", legacy).offer(catalog.Tools, showTool+","+pageOnly("refresh")+","+pageOnly("off")+","+forModel)
		b, plain := st.server("b", legacy).offer(catalog.Tools, showTool), st.server("plain", legacy, "refresh", "work")
		st.set("a", func(s *Server) { s.Withheld = map[string]message.Message{"off": message.Text("switched off")} })
		agent, withoutApps := st.agentWith(modern, withApps), st.agent(modern)
		agent.call(1, "refresh")
		a.reply(a.expect(`"name":"refresh"`), done)
		agent.expect(`"content":[]`)
		for tool, want := range map[string]string{"show": "both have", "secret": "no server offers", "work": "no server offers", "off": "switched off"} {
			agent.call(1, tool)
			agent.expect(isError, want)
		}
		withoutApps.call(1, "refresh")
		withoutApps.expect(isError, "no server offers")
		for _, server := range []*fakeServer{a, b, plain} {
			server.expectNothing()
		}
	})
}

func TestAToolForPagesIsKeptFromTheModel(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		server := st.server("s", legacy).offer(catalog.Tools, showTool+","+pageOnly("refresh"))
		host, plain := st.agentWith(modern, withApps), st.agent(modern)
		if got := host.tools() + plain.tools(); got != `["s__show","s__refresh"]["s__show"]` {
			t.Errorf("listed %s", got)
		}
		st.edit(func(v *View) { v.Search = true })
		for _, call := range []string{`"mcp_search","arguments":{"query":"s"}`, `"mcp_call","arguments":{"server":"s"}`} {
			host.request(1, "tools/call", `{"name":`+call+`}`)
			if found := host.expect("show").Raw; strings.Contains(found, "refresh") {
				t.Errorf("the model is shown %s", found)
			}
		}
		host.request(1, "tools/call", `{"name":"mcp_call","arguments":{"server":"s","tool":"refresh"}}`)
		host.expect(isError, "own pages")
		server.expectNothing()
	})
}
