package gateway

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/wire"
	"mcpool/backend/message"
)

const (
	done     = `{"content":[]}`
	isError  = `"isError":true`
	withNote = `{"name":"s__work","_meta":{"progressToken":"t"}}`
)

func TestPromise4_ACallIsUnchangedButForIDsAndNames(t *testing.T) {
	inAllPairings(t, func(t *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		const arguments = `{"n": 9007199254740993,"e":1.0E400,"s":"\u00e9<\/","n":0}`
		const result = `"content":[{"type":"hologram", "n":-0.0}],"_meta":{"big":18446744073709551616},"new":null`
		agent.request(7, "tools/call", `{"name":"s__work","arguments":`+arguments+`,"new":[],"_meta":{"trace":1e2}}`)
		call := server.expect(`"name":"work","arguments":` + arguments + `,"new":[],"_meta":{"trace":1e2`)
		if got := strings.Contains(call.Raw, wire.MetaProtocol); got != server.modern {
			t.Errorf("the _meta is of the wrong era: %s", call.Raw)
		}
		want := "{" + result + "}"
		if agent.meta != "" {
			want = "{" + result + `,"resultType":"complete"}`
		}
		if server.modern {
			server.reply(call, want)
		} else {
			server.reply(call, "{"+result+"}")
		}
		agent.expect(`{"jsonrpc":"2.0","id":7,"result":` + want + "}")
		st.expectSlots(0, "ok")
	})
}

func TestAServersErrorPassesAsItIs(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		const failure = `"error":{"code":-1,"message":"no","data":[1.0],"new":1}`
		agent.call(1, "s__work")
		server.send(`{"id":%s,%s}`, server.expect().Get("id").Raw, failure)
		agent.expect(`"id":1,` + failure)
		st.expectSlots(0, "error")
	})
}

func TestPromise3_ProgressAndRepliesFindTheirOwnSession(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, first *peer, server *fakeServer) {
		second, silent := st.agent(legacy), st.agent(legacy)
		first.request(1, "tools/call", withNote)
		second.request(1, "tools/call", withNote)
		silent.call(1, "s__work")
		calls := []string{server.expect().Get("params._meta.progressToken").Raw, server.expect().Get("params._meta.progressToken").Raw, server.expect().Get("id").Raw}
		for i, id := range calls {
			server.notify("progress", fmt.Sprintf(`{"progressToken":%s,"progress":%d}`, id, i))
			server.send(`[{"id":%s,"result":{"for":%d}}]`, id, i)
			server.send(`{"id":%s,"result":{"twice":true}}`, id)
			server.notify("progress", fmt.Sprintf(`{"progressToken":%s,"progress":9}`, id))
		}
		first.expect(`{"progressToken":"t","progress":0}`)
		second.expect(`{"progressToken":"t","progress":1}`)
		for i, agent := range []*peer{first, second, silent} {
			agent.expect(`"id":1`, fmt.Sprintf(`"for":%d`, i))
			agent.expectNothing()
		}
	})
}

func TestACancelledCallKeepsItsSlotForAGraceAndAWaitingOneIsNeverSent(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		agent.call(1, "s__work")
		running := server.expect()
		st.holdCalls()
		agent.call(2, "s__work")
		agent.notify("cancelled", `{"requestId":2}`)
		agent.notify("cancelled", `{"requestId":1,"reason":"enough"}`)
		server.expect(`{"requestId":` + running.Get("id").Raw + `,"reason":"enough"}`)
		st.admitHeld()
		st.expectSlots(1, "cancelled", "cancelled")
		time.Sleep(2 * time.Second)
		st.expectSlots(0, "cancelled", "cancelled")
		server.reply(running, done)
		server.expectNothing()
		agent.expectNothing()
	})
}

func TestACallTimesOutWithoutProgressAndAtTheCeilingWithIt(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		st.holdCalls()
		agent.call(1, "s__work")
		time.Sleep(time.Hour) // waiting in the queue does not count
		st.admitHeld()
		server.expect()
		time.Sleep(defaultTimeout - time.Second)
		agent.expectNothing()
		time.Sleep(time.Second)
		agent.expect(isError, "3m0s without progress", "timeout_ms")
		server.expect("notifications/cancelled")

		agent.request(2, "tools/call", withNote)
		token := server.expect().Get("params._meta.progressToken").Raw
		for range 29 {
			time.Sleep(time.Minute)
			server.notify("progress", `{"progressToken":`+token+`}`)
			agent.expect("progress")
		}
		time.Sleep(time.Minute)
		agent.expect(isError, "30m0s in all")
		server.reply(server.expect("notifications/cancelled"), done)
		time.Sleep(2 * time.Second)
		st.expectSlots(0, "timed-out", "timed-out")
	})
}

func TestAShortTimeoutIsKeptBesideALongOne(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		st.server("slow", legacy, "work")
		st.server("quick", legacy, "work")
		st.set("quick", func(s *Server) { s.Timeout = 5 * time.Second })
		agent := st.agent(legacy)
		agent.call(1, "slow__work")
		agent.call(2, "quick__work")
		time.Sleep(5 * time.Second)
		agent.expect(`"id":2`, "5s without progress")
		time.Sleep(defaultTimeout)
		agent.expect(`"id":1`, isError)
	})
}

func TestCallsToAServerNeverListedKeepTheirOrderAndGetTheirNames(t *testing.T) {
	play(t, func(_ *testing.T, st *fakeBackend) {
		st.set("s", func(s *Server) {
			s.Lazy, s.Withheld = true, map[string]message.Message{"c.d": message.Text("switched off")}
		})
		agent := st.agent(modern)
		st.holdCalls()
		for id, tool := range []string{"s__a_b", "s__c_d", "s__work"} {
			agent.call(id, tool)
		}
		server := st.server("s", legacy, "work", "a.b", "c.d")
		st.admitHeld()
		server.expect(`"name":"a.b"`)
		server.expect(`"name":"work"`)
		agent.expect(`"id":1`, "switched off")
	})
}

func TestAWithheldToolIsReachedUnderNoSpelling(t *testing.T) {
	for _, single := range []bool{false, true} {
		play(t, func(t *testing.T, st *fakeBackend) {
			server, front := st.server("s", legacy, "read", "wipe"), "s__"
			if st.edit(func(v *View) { v.Single = single }); single {
				front = ""
			}
			st.set("s", func(s *Server) { s.Withheld = map[string]message.Message{"wipe": message.Text("switched off")} })
			agent := st.agent(legacy)
			if got := agent.tools(); got != `["`+front+`read"]` {
				t.Errorf("listed %s", got)
			}
			for _, params := range []string{
				`{"name":"@wipe"}`, `{"name":"@w\u0069pe"}`, `{"na\u006de":"@wipe"}`, `{"name":"@WIPE"}`, `{"name":"@wipe "}`,
				`{"name":"@read","name":"wipe"}`, `{"name":"wipe","name":"@read"}`, `{"name":"@read","Name":"wipe"}`,
				`{"name":"mcp_call","arguments":{"server":"s","tool":"wipe"}}`, `{"name":"mcp_call","arguments":{"server":"s","tool":"@wipe"}}`,
			} {
				agent.request(1, "tools/call", strings.ReplaceAll(params, "@", front))
				if reply := agent.expect(); !reply.Get("error").Exists() && !reply.Get("result.isError").Bool() {
					t.Errorf("%s: got %s", params, reply.Raw)
				}
			}
			server.expectNothing()

			st.holdCalls()
			agent.call(2, front+"read")
			st.set("s", func(s *Server) {
				s.Withheld = map[string]message.Message{"read": message.Text("switched off meanwhile")}
			})
			agent.expect("list_changed")
			st.admitHeld()
			agent.expect("meanwhile")
			server.expectNothing()
		})
	}
}

func TestWhatThePoolCannotServeIsExplainedToTheModel(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		agent.call(1, "nobody__work")
		agent.expect(isError, "this session has s")
		agent.request(2, "prompts/get", `{"name":"nobody__greet"}`)
		agent.expect(`"code":-32602`)
		agent.call(3, "s__work")
		_ = server.conn.Close()
		agent.expect(isError, "exited with code 3, saying ***", "may have run", "mcpool logs s")
		st.set("s", func(s *Server) {
			s.Conn, s.Unavailable = nil, &api.Error{Message: message.Text("needs a login"), Fix: message.Text("run mcpool login s")}
		})
		agent.call(4, "s__work")
		agent.expect(isError, "needs a login; run mcpool login s")
		st.expectSlots(0, "refused", "failed", "failed")
	})
}

func TestLostStateIsToldOnceInTheLastBlockOfAResult(t *testing.T) {
	inAllPairings(t, func(t *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		st.locked(func() { st.notice = "its state is new" })
		agent.call(1, "s__work")
		server.send(`{"id":%s,"error":{"code":-1,"message":"no"}}`, server.expect().Get("id").Raw)
		agent.expect(`"error"`)
		for _, want := range []string{`["blank","its state is new"]`, `["blank"]`} {
			agent.call(1, "s__work")
			server.reply(server.expect(), `{"content":[{"type":"text","text":"blank"}]}`)
			if got := agent.expect().Get("result.content.#.text").Raw; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func TestABatchIsAnsweredAsOne(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		server, agent := st.server("s", legacy, "work"), st.agent(legacy)
		agent.send(`[{"id":1,"method":"tools/call","params":{"name":"s__work"}},{"method":"notifications/x"},7,{"id":2,"method":"ping"}]`)
		agent.expectNothing()
		server.reply(server.expect(), done)
		if ids := agent.expect().Get("#.id").Raw; ids != "[null,2,1]" {
			t.Errorf("answered %s", ids)
		}
		agent.send(`[{"method":"notifications/x"}]`)
		agent.expectNothing()
	})
}

func TestTheEndOfASessionAnswersAndCancelsItsCalls(t *testing.T) {
	inAllPairings(t, func(_ *testing.T, st *fakeBackend, agent *peer, server *fakeServer) {
		agent.call(1, "s__work")
		server.expect()
		close(st.deleted)
		agent.expect(isError, "session was deleted")
		server.expect("notifications/cancelled")
		time.Sleep(2 * time.Second)
		st.expectSlots(0, "cancelled")
	})
}

func TestALegacyAgentGetsOnlyObjectsAsStructuredContent(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		server := st.server("s", modern)
		server.list(catalog.Tools, `{"name":"work","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`)
		for era, kept := range map[bool]bool{legacy: false, modern: true} {
			agent := st.agent(era)
			agent.request(1, "tools/list", `{}`)
			agent.call(2, "s__work")
			server.reply(server.expect(), `{"content":[],"structuredContent":[1]}`)
			schema, result := agent.expect().Get("result.tools.0.outputSchema"), agent.expect("[1]").Get("result.structuredContent")
			if schema.Exists() != kept || result.Exists() != kept {
				t.Errorf("modern %v: schema %s, structure %s", era, schema.Raw, result.Raw)
			}
		}
	})
}

func TestCallToolReturnsTheResultOrWhyThereIsNone(t *testing.T) {
	play(t, func(t *testing.T, st *fakeBackend) {
		server := st.server("s", modern, "work")
		st.edit(func(v *View) { v.Single = true })
		returned := make(chan string)
		go func() {
			result, err := CallTool(t.Context(), st, "work", []byte("{\n\"a\": 1}\n"))
			returned <- fmt.Sprintf("%s %v", result, err)
		}()
		server.reply(server.expect(`{ "a": 1}`), done)
		if got := <-returned; got != done+" <nil>" {
			t.Errorf("got %s", got)
		}
		if _, err := CallTool(t.Context(), st, "work", []byte("[]")); !api.HasCode(err, api.CodeInvalid) {
			t.Errorf("got %v", err)
		}
		blocked := errors.New("is blocked")
		st.set("s", func(s *Server) { s.Conn, s.Unavailable = nil, blocked })
		if _, err := CallTool(t.Context(), st, "work", nil); !errors.Is(err, blocked) {
			t.Errorf("got %v", err)
		}
	})
}
