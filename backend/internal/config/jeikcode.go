package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// SuitsJeikCode reports whether JeikCode, which reads its own file without the pool, would run the entry as the pool does.
func (e *Entry) SuitsJeikCode() bool {
	// JeikCode refuses its whole file for a value of another type.
	var typed struct {
		Type, Command, URL, Scope string
		Args                      []string
		Env, Headers              map[string]string
		Disabled                  bool
		Timeout                   uint `json:"timeout_ms"`
		Limit                     uint `json:"maxConcurrentCalls"`
		Auth                      map[string]any
	}
	var keys map[string]json.RawMessage
	if json.Unmarshal(e.JSON, &typed) != nil || json.Unmarshal(e.JSON, &keys) != nil {
		return false
	}
	unread := []string{"cwd", "envFile", "sandbox", "agents", "enabled", "timeout"}
	authKeys := []string{"type", "provider", "issuer", "resource", "client_id", "client_secret_env", "scopes", "bearer", "header"}
	_, scopesInOne := typed.Auth["scopes"].(string)
	suits := typed.Command == e.Command && typed.URL == e.URL && e.Transport != TransportSSE && !scopesInOne &&
		(typed.Scope == "" || typed.Scope == e.Scope) &&
		!slices.ContainsFunc(unread, func(key string) bool { return keys[key] != nil }) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(typed.Auth)), func(key string) bool { return !slices.Contains(authKeys, key) })
	Rewrite(e.JSON, func(value Value) string {
		_, fromHome := cutHome(value.Text)
		special := slices.ContainsFunc(e.variablesIn(value.Text), func(v Variable) bool { return !v.isPlain() })
		suits = suits && !special && !strings.Contains(value.Text, escapedOpening) && (!fromHome || value.Key != "env")
		return value.Text
	})
	return suits
}

// isPlain reports whether a variable is a shell's ${NAME} or ${NAME:-TEXT}.
func (v Variable) isPlain() bool {
	return !v.Secret && !v.isEnv && !v.Project && !strings.Contains(v.Default, opening) &&
		!slices.Contains([]string{"userHome", "mcpoolPath", "/", "pathSeparator"}, v.Name)
}
