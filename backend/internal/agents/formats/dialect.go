package formats

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"mcpool/backend/internal/config/keypath"
)

// Object is a decoded entry, or any other table.
type Object = keypath.Object

// Dialect is how an agent writes one server's entry.
type Dialect struct {
	// Keys gives the role of each key that is not among commonKeys, or differs from them.
	Keys map[string]role `toml:"keys"`
	// Lacks names the common keys that the agent would not act on.
	Lacks []string `toml:"lacks"`
	// Types is its word for "stdio", "http" and "sse", where it wants one.
	Types map[string]string `toml:"types"`
	// BuiltIn are the types of entry that are part of the agent, and no server.
	BuiltIn []string `toml:"built_in"`
	// OAuth is its spelling of the keys of the pool's "auth".
	OAuth map[string]string `toml:"oauth"`
	// Defaults are the keys that a new entry needs, and PoolEntry those that only the pool's entry gets.
	Defaults  Object `toml:"defaults"`
	PoolEntry Object `toml:"pool_entry"`
	// Named says that an entry holds its own name.
	Named        bool `toml:"named"`
	OffByDefault bool `toml:"off_by_default"`
	// OneTransport says that it refuses its whole config if an entry mixes the keys of a local and a remote server.
	OneTransport bool `toml:"one_transport"`
	// TimeoutMS is how long it lets a call take by default, where that is longer than the pool does.
	TimeoutMS int64 `toml:"timeout_ms"`

	// Variables is its syntax for them: none, "simple" (${X}), "plain" (${X:-DEFAULT} too), "shell" ($X too), "editor"
	// (${env:X}) or "braces" ({env:X}).
	Variables string `toml:"variables"`
	// Inherits says that its servers get its whole environment.
	Inherits bool `toml:"inherits"`
	// Foreign matches the values that only the agent can fill in.
	Foreign string `toml:"foreign"`

	foreign *regexp.Regexp
}

// role is what a key is for.
type role string

// The roles of the keys that say what to run or where to connect. Wiring replaces these keys, and keeps all others.
var (
	localRoles  = []role{"command", "commandLine", "args", "env", "cwd", "envFile"}
	remoteRoles = []role{"url", "httpUrl", "sseUrl", "headers", "headerVariables", "bearerVariable", "auth", "oauth", "scopes", "resource"}
	launchRoles = slices.Concat(localRoles, remoteRoles, []role{"type", "nested"})
)

// The other roles. A rule is anything that the agent itself applies to the server, and a note changes nothing.
var keptRoles = []role{"enabled", "disabled", "milliseconds", "seconds", "startSeconds", "passedVariables", "rule", "note"}

var commonKeys = func() map[string]role {
	keys := map[string]role{"enabled": "enabled", "disabled": "disabled"}
	for _, key := range []string{"type", "command", "args", "env", "cwd", "url", "headers"} {
		keys[key] = role(key)
	}
	for _, key := range []string{"name", "title", "description", "comment", "icon", "source", "gallery", "version"} {
		keys[key] = "note"
	}
	for _, key := range []string{
		"trust", "autoApprove", "alwaysAllow", "enabledTools", "disabledTools", "enabled_tools", "disabled_tools", "includeTools", "excludeTools",
		"timeout", "timeout_ms", "scope", "startup", "maxConcurrentCalls", "max_concurrent_calls", "max_in_flight",
	} {
		keys[key] = "rule"
	}
	return keys
}()

func (d *Dialect) prepare() (err error) {
	for key, r := range d.Keys {
		if !slices.Contains(launchRoles, r) && !slices.Contains(keptRoles, r) {
			return fmt.Errorf("%s has the unknown role %s", key, r)
		}
	}
	if d.Foreign != "" {
		d.foreign, err = regexp.Compile(d.Foreign)
	}
	return err
}

// roleOf is empty for a key that nobody has described.
func (d *Dialect) roleOf(key string) role {
	if r, own := d.Keys[key]; own {
		return r
	}
	return commonKeys[key]
}

// keyFor returns the key by which the agent takes a role, or "".
func (d *Dialect) keyFor(r role) string {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(d.Keys))) {
		if d.Keys[key] == r {
			return key
		}
	}
	if key := string(r); d.roleOf(key) == r && slices.Contains(launchRoles, r) && !slices.Contains(d.Lacks, key) {
		return key
	}
	return ""
}

// WithLaunch returns entry with the launch keys of another in place of its own.
func (d *Dialect) WithLaunch(entry, from Object) Object {
	next := Object{}
	for key, value := range entry {
		if !slices.Contains(launchRoles, d.roleOf(key)) {
			next[key] = value
		}
	}
	for key, value := range from {
		if slices.Contains(launchRoles, d.roleOf(key)) {
			next[key] = value
		}
	}
	return next
}

// Refused returns the key for which the agent would refuse an entry, and with it the whole config; or "".
func (d *Dialect) Refused(entry Object) string {
	if !d.OneTransport {
		return ""
	}
	wrong := remoteRoles
	if entry["command"] == nil {
		if wrong = append(slices.Clip(localRoles), "passedVariables"); entry["url"] == nil {
			return "command"
		}
	}
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if r := d.roleOf(key); r != "scopes" && slices.Contains(wrong, r) {
			return key
		}
	}
	return ""
}
