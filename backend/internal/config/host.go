package config

import (
	"cmp"
	"encoding/json"
	"fmt"

	"mcpool/backend/api"
	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/message"
)

type hostServer struct {
	Name, Type, Command, URL string
	Args                     []string
	Env, Headers             []struct{ Name, Value string }
}

// ParseHost reads ACP's mcpServers array. Its entries are session-scoped and literal, and a bad one fails alone.
func ParseHost(acpArray []byte) ([]*Entry, error) {
	servers, err := splitHost(acpArray)
	if err != nil {
		return nil, api.Fail(api.CodeInvalid, "config.host-unreadable", "cause", err)
	}
	p := newParser(Place{Source: SourceHost, Dialect: ACP}, nil)
	var entries []*Entry
	for i, raw := range servers {
		var server hostServer
		err := json.Unmarshal(raw, &server)
		server.Name = cmp.Or(server.Name, fmt.Sprintf("host-%d", i+1))
		value, _ := jsonedit.Parse(server.asEntry())
		entry := p.readEntry(server.Name, value, value)
		if entry.Line = 0; err != nil {
			entry.Err = message.Error("config.host-bad-server", "cause", err)
		}
		if first, repeated := p.index[entry.Name]; repeated {
			entries[first] = entry
		} else if !entry.Self() {
			p.index[entry.Name] = len(entries)
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func splitHost(text []byte) (servers []json.RawMessage, err error) {
	if len(text) > MaxFileSize {
		return nil, message.Error("config.host-too-large", "limit", MaxFileSize>>20)
	}
	root, err := jsonedit.Parse(text)
	if err != nil || root.Value == nil {
		return nil, err
	}
	if wrapped := jsonedit.Member(root, "mcpServers"); wrapped != nil {
		root = *wrapped
	}
	if json.Unmarshal(jsonedit.Compact(root), &servers) != nil {
		return nil, message.Error("config.host-not-an-array")
	} else if len(servers) > MaxServers {
		return nil, message.Error("config.too-many", "limit", MaxServers)
	}
	return servers, nil
}

func (s hostServer) asEntry() []byte {
	entry := map[string]any{"scope": ScopeSession, "args": s.Args}
	for key, text := range map[string]string{"type": s.Type, "command": s.Command, "url": s.URL} {
		if text != "" {
			entry[key] = text
		}
	}
	for key, pairs := range map[string][]struct{ Name, Value string }{"env": s.Env, "headers": s.Headers} {
		table := map[string]string{}
		for _, pair := range pairs {
			table[pair.Name] = pair.Value
		}
		entry[key] = table
	}
	return Encode(entry)
}
