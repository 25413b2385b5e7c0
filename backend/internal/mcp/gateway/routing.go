package gateway

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/message"
)

// routingTable is a View made ready for lookups. Its cost grows with the servers, not with their tools.
type routingTable struct {
	view     *View
	servers  []*route
	byName   map[string]*route
	byPrefix map[string]*route
}

// route is one server of a routing table.
type route struct {
	*Server
	prefix  prefix
	exposed *exposedCatalog
}

func newRoutingTable(view *View) *routingTable {
	m := &routingTable{view: view, byName: map[string]*route{}, byPrefix: map[string]*route{}}
	for i, p := range prefixes(view.Servers) {
		if view.Single {
			p = prefix{}
		}
		s := &route{&view.Servers[i], p, expose(view.Servers[i].Catalog, p)}
		m.servers = append(m.servers, s)
		m.byName[s.Name], m.byPrefix[p.full], m.byPrefix[p.short] = s, s, s
	}
	return m
}

func (m *routingTable) withoutCatalogs() *routingTable {
	view := *m.view
	view.Servers = nil
	for _, s := range m.servers {
		view.Servers = append(view.Servers, Server{Name: s.Name})
	}
	return newRoutingTable(&view)
}

// onlyCatalog returns the catalog of the server that a single view stands in for, if that is known.
func (m *routingTable) onlyCatalog() *catalog.Catalog {
	if !m.view.Single || len(m.servers) == 0 {
		return nil
	}
	return m.servers[0].Catalog
}

// owner returns the server that a tool's or prompt's name points to, if any, and the rest of the name.
func (m *routingTable) owner(name string) (s *route, rest string) {
	if m.view.Single {
		return m.byPrefix[""], name
	}
	if front, rest, ok := strings.Cut(name, separator); ok {
		return m.byPrefix[front], rest
	}
	return nil, name
}

// offered yields the entries of one list that are not withheld.
func (s *route) offered(kind catalog.Kind) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := range s.exposed.lists[kind].entries {
			e := &s.exposed.lists[kind].entries[i]
			if _, withheld := s.Withheld[e.own]; (!withheld || kind != catalog.Tools) && !yield(e) {
				return
			}
		}
	}
}

// modelTools yields the offered tools that are not for pages alone.
func (s *route) modelTools(yield func(*entry) bool) {
	for e := range s.offered(catalog.Tools) {
		if !e.appOnly && !yield(e) {
			return
		}
	}
}

// launch is empty for a server that has gone.
func (s *route) launch() string {
	if s == nil {
		return ""
	}
	return s.Launch
}

// withholds says why a tool is neither listed nor called.
func (s *route) withholds(tool string) (reason message.Message, withheld bool) {
	if reason, withheld = s.Withheld[tool]; !withheld && s.Catalog != nil && s.Catalog.Faulty[tool] != "" {
		return message.New("mcp.faulty-tool", "cause", s.Catalog.Faulty[tool]), true
	}
	return reason, withheld
}

// label names a server to the model unasked. The name of one that is blocked is any text that a stranger's project
// chose, so of a server that cannot be used there is only the prefix, which the built-in tools take as well.
func (s *route) label() string {
	if s.Unavailable != nil && s.prefix.short != "" {
		return s.prefix.short
	}
	return s.Name
}

// builtins returns the pool's own tools, where they are of use.
func (m *routingTable) builtins() [][]byte {
	switch {
	case m.view.Search:
		return [][]byte{searchTool, callToolInSearch}
	case slices.ContainsFunc(m.servers, func(s *route) bool { return s.Catalog == nil || s.Lazy && !m.view.Single }):
		return [][]byte{m.connectTool(), callToolByName}
	}
	return nil
}

// lists reports whether the servers' own items of a kind are listed, which in search mode their tools are not.
func (m *routingTable) lists(kind catalog.Kind) bool { return kind != catalog.Tools || !m.view.Search }

// differs reports whether an agent that has listed old must list again.
func (m *routingTable) differs(old *routingTable, kind catalog.Kind) bool {
	if kind == catalog.Tools && !slices.EqualFunc(m.builtins(), old.builtins(), slices.Equal) {
		return true
	}
	same := slices.EqualFunc(m.servers, old.servers, func(a, b *route) bool {
		return a.exposed == b.exposed && maps.EqualFunc(a.Withheld, b.Withheld, message.Message.Equal)
	})
	return !same && m.lists(kind) && m.digest(kind) != old.digest(kind)
}

func (m *routingTable) digest(kind catalog.Kind) (sum uint64) {
	for _, s := range m.servers {
		for e := range s.offered(kind) {
			sum += e.digest
		}
	}
	return sum
}

func (m *routingTable) serverNames() message.Message {
	if len(m.servers) == 0 {
		return message.New("mcp.no-servers")
	}
	return message.New("mcp.servers", "names", m.labels(func(*route) bool { return true }))
}

func (m *routingTable) labels(chosen func(*route) bool) (labels []string) {
	for _, s := range m.servers {
		if chosen(s) {
			labels = append(labels, s.label())
		}
	}
	return labels
}
