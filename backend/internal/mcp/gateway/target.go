package gateway

import (
	"cmp"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/mcp/wire"
)

// target is the tool or prompt that an agent has named.
type target struct {
	kind catalog.Kind
	// name is what the agent said, and rest is that without the server's prefix.
	name, rest string
	// indirect says that it came through mcp_call.
	indirect bool
	// own is the server's name for it. Where the server has never been listed, that is known only once it runs.
	own string
	// entry is nil for a name that the server does not list.
	entry *entry
}

func (c *Conn) callTool(r *request) {
	if c.resume(r) {
		return
	}
	m, name := c.current(), r.Params.Text("name")
	if name == "" {
		r.failf(wire.CodeInvalidParams, "tools/call needs the name of a tool")
		return
	}
	if builtin := m.builtin(name); builtin != nil {
		builtin(c, r, r.Params.Object("arguments"))
		return
	}
	s, rest := m.owner(name)
	t := &target{kind: catalog.Tools, name: name, rest: rest}
	if !m.view.Single && (s == nil || s.exposed.lists[catalog.Tools].byName[name] == nil) && r.hasApps() {
		if found, err := m.pageTool(name); err != nil {
			r.refuse(err)
			return
		} else if found != nil {
			s, t.rest, t.own = found, name, name
		}
	}
	if s == nil {
		r.refuse(api.Fail(api.CodeNotFound, "mcp.no-such-tool", "tool", clip(name), "servers", m.serverNames()))
		return
	}
	c.relayTo(r, s, t, r.Params)
}

func (c *Conn) getPrompt(r *request) {
	if !c.resume(r) {
		c.relayPrompt(r, r.Params.Text("name"))
	}
}

func (c *Conn) relayPrompt(r *request, name string) {
	s, rest := c.current().owner(name)
	t := &target{kind: catalog.Prompts, name: name, rest: rest}
	if s == nil || name == "" || s.Unavailable == nil && c.resolve(t, s, false) != nil {
		r.failf(wire.CodeInvalidParams, "no server offers the prompt %.200q", name)
		return
	}
	c.relayTo(r, s, t, r.Params)
}

func (c *Conn) complete(r *request) {
	switch ref := r.Params.Object("ref"); ref.Text("type") {
	case "ref/prompt":
		c.relayPrompt(r, ref.Text("name"))
	case "ref/resource":
		c.relayResource(r, ref.Text("uri"))
	default:
		r.failf(wire.CodeInvalidParams, "ref must be of the type ref/prompt or ref/resource")
	}
}

// relayTo takes the request's place in the server's queue at once, even if the name cannot be resolved yet, so that
// pipelined calls keep their order.
func (c *Conn) relayTo(r *request, s *route, t *target, params wire.Object) {
	x := c.newRelay(r, s, c.routes.withOwnURIs(s, params))
	x.target = t
	err := c.resolve(t, s, false)
	if x.isToolCall() {
		r.relayed, x.record = true, r.newCall(s.Name, cmp.Or(t.own, t.rest), x.params)
		x.record.Subfolder = s.Subfolder
		c.backend.Begin(x.record)
	}
	if err != nil {
		x.refuse(s, err)
	} else if t.entry == nil || s.Unavailable != nil || x.permit(s) { // so that no server starts for a call that is denied
		x.submit()
	}
}

// resolve finds the server's own name for a target, and checks that it may be called. It runs on arrival and again
// on admission, since a tool may have been listed or switched off in between.
func (c *Conn) resolve(t *target, s *route, admitted bool) error {
	if t.own == "" {
		t.own = t.lookUp(s, admitted, c.routes.view.Single)
	}
	if t.entry = s.exposed.lists[t.kind].byOwn[t.own]; t.kind == catalog.Tools {
		name := cmp.Or(t.own, t.rest)
		if reason, withheld := s.withholds(name); withheld {
			return api.Fail(api.CodeUnavailable, "mcp.withheld", "tool", clip(name), "server", s.Name, "reason", reason)
		}
	}
	if t.indirect {
		if t.entry != nil && t.entry.appOnly {
			return api.Fail(api.CodeNotFound, "mcp.for-pages", "tool", t.own, "server", s.Name)
		}
		if shown := c.listed.shown(c.routes, s, t.own); shown != "" {
			return api.Fail(api.CodeInvalid, "mcp.call-directly", "tool", shown)
		}
	}
	switch {
	case t.own != "" || s.Catalog == nil && !admitted:
		return nil
	case s.Unavailable != nil:
		return s.Unavailable
	}
	return api.Fail(api.CodeNotFound, "mcp.not-offered", "server", s.Name, "name", clip(t.rest), "list", t.kind.Wire().Field)
}

func (t *target) lookUp(s *route, admitted, single bool) string {
	list := &s.exposed.lists[t.kind]
	if t.indirect && list.byOwn[t.name] != nil {
		return t.name
	}
	if e := list.byName[t.name]; e != nil {
		return e.own
	}
	// A server may take names that it has not listed, or not yet. Such a name could also be another spelling of a tool
	// that the user or the agent has ruled out, so it is passed on only where there is none.
	guarded := t.indirect || t.kind == catalog.Tools && len(s.Withheld) > 0 || list.byOwn[t.rest] != nil
	if !guarded && (admitted || s.Catalog != nil && (single || s.Conn != nil)) {
		return t.rest
	}
	return ""
}

// named puts the server's own name or URI into a request's params.
func named(method string, params wire.Object, key, own string) wire.Object {
	if method == "completion/complete" {
		return params.With("ref", params.Object("ref").WithText(key, own).Bytes())
	}
	return params.WithText(key, own)
}
