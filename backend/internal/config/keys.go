package config

import (
	"slices"

	"mcpool/backend/internal/config/jsonedit"
)

var (
	urlKeys    = []string{"url", "httpUrl", "serverUrl"}
	limitKeys  = []string{"maxConcurrentCalls", "max_concurrent_calls", "max_in_flight"}
	switchKeys = []string{"enabled", "disabled"}
	// tuningKeys change how a server is pooled, not what runs, so trust ignores them.
	tuningKeys = slices.Concat(switchKeys, limitKeys, []string{"scope", "startup", "timeout", "timeout_ms", "startup_timeout_ms"})
	knownKeys  = slices.Concat(tuningKeys, urlKeys, []string{
		"type", "transport", "command", "args", "env", "cwd", "envFile", "headers", "auth", "protocol", "roots",
		"acrossProjects", "agents", "sandbox",
	})
	// harmlessKeys, in plain spelling, describe a server or belong to an agent's own prompts. Ignoring them changes nothing.
	harmlessKeys = []string{
		"name", "title", "description", "comment", "note", "notes", "icon", "version", "gallery", "source",
		"autoapprove", "alwaysallow", "alwaysload", "trust",
	}
	// foreignKeys are one letter away from ours, but other agents read them.
	foreignKeys = []string{"oauth", "scopes"}
	// synonyms are what people write for a key, in plain spelling. They are matched as loosely as the keys are.
	synonyms = [][2]string{{"cmd", "command"}, {"arguments", "args"}, {"environment", "env"}, {"workingdirectory", "cwd"}}
)

// mostUnknownKeys bounds the warnings about one entry.
const mostUnknownKeys = 8

// warnOfUnknownKeys names each key that the pool does not act on, and what it may have been meant to be.
func (r fields) warnOfUnknownKeys() {
	for _, member := range jsonedit.Members(r.object) {
		key, value := jsonedit.Name(member), string(jsonedit.Compact(member.Value))
		if slices.Contains(knownKeys, key) || slices.Contains(harmlessKeys, plainSpelling(key)) || IsCommentKey(key) ||
			slices.Contains([]string{"null", "[]", "{}"}, value) || len(r.entry.Ignored) == mostUnknownKeys {
			continue
		}
		r.entry.Ignored = append(r.entry.Ignored, key)
		if meant := meantKey(key); meant != "" {
			r.warn(member.Name, "config.misspelt-key", "key", key, "meant", meant)
		} else {
			r.warn(member.Name, "config.unsupported-key", "key", key)
		}
	}
}

var spellings = func() (all [][2]string) {
	for _, key := range knownKeys {
		all = append(all, [2]string{plainSpelling(key), key})
	}
	return append(all, synonyms...)
}()

// meantKey returns the key that an unknown one was probably meant to be, or "".
func meantKey(key string) (meant string) {
	if slices.Contains(foreignKeys, key) {
		return ""
	}
	plain := plainSpelling(key)
	for _, spelling := range spellings {
		if spelling[0] == plain {
			return spelling[1]
		} else if meant == "" && oneTypoApart(spelling[0], plain) {
			meant = spelling[1]
		}
	}
	return meant
}

// oneTypoApart reports whether two words differ by one letter added, dropped, changed or swapped with the next.
func oneTypoApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) == 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b[1:] || a[1:] == b || a == b[1:]
}
