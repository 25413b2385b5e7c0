package config

import (
	"encoding/json"
	"maps"
	"slices"
)

// Definition is what an entry runs or connects to, as written. Its JSON is an entry in the common dialect.
type Definition struct {
	// Type is empty for a local server, and for a remote one that may speak either transport.
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	EnvFile string            `json:"envFile,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Auth    map[string]any    `json:"auth,omitempty"`
}

// Definition returns the entry's definition, with its credentials and with its variables unexpanded.
func (e *Entry) Definition() Definition {
	if e.Dialect != Common {
		e = ParseEntry(e.Name, e.Common())
	}
	if e.Transport == TransportStdio {
		return Definition{Command: e.Command, Args: e.Args, Env: e.env, Cwd: e.cwd, EnvFile: e.envFile}
	}
	d := Definition{URL: e.URL, Headers: e.headers}
	if !e.tryBoth {
		d.Type = e.Transport
	}
	var written map[string]any
	if e.oauth != nil && json.Unmarshal(e.JSON, &written) == nil {
		d.Auth, _ = written["auth"].(map[string]any)
	}
	return d
}

// WithDefinition returns the entry's JSON with something else to run.
func (e *Entry) WithDefinition(d Definition) json.RawMessage {
	rest := ObjectOf(e.JSON).Without(urlKeys...).Without("type", "transport", "command", "args", "env", "cwd", "envFile", "headers", "auth")
	return ObjectOf(Encode(d)).join(rest).JSON()
}

// Map returns a copy in which change has been applied to each value that may hold a variable.
func (d Definition) Map(change func(string) string) Definition {
	d.Command, d.Cwd, d.EnvFile, d.URL = change(d.Command), change(d.Cwd), change(d.EnvFile), change(d.URL)
	d.Args, d.Env, d.Headers, d.Auth = slices.Clone(d.Args), maps.Clone(d.Env), maps.Clone(d.Headers), maps.Clone(d.Auth)
	for i, arg := range d.Args {
		d.Args[i] = change(arg)
	}
	for _, table := range []map[string]string{d.Env, d.Headers} {
		for name, value := range table {
			table[name] = change(value)
		}
	}
	for key, value := range d.Auth {
		if text, ok := value.(string); ok {
			d.Auth[key] = change(text)
		}
	}
	return d
}
