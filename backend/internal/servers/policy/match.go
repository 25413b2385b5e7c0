package policy

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// strictness lists the actions from the mildest to the strictest.
var strictness = []api.RuleAction{api.RuleOn, api.RuleAsk, api.RuleOff}

// decide returns the rule that wins for a tool: the strictest of those that no narrower rule overrides. Where each of
// two rules is narrower in some way, as one for an agent and one for a tool's name, neither overrides the other.
func decide(rules []api.Rule, tool string, definition json.RawMessage) (winner api.Rule, found bool) {
	// A name that the server does not list may be another spelling of any tool, so every restriction holds for it.
	unknown := definition == nil && !slices.ContainsFunc(rules, func(r api.Rule) bool { return r.Pattern == Literal(tool) })
	var matching []api.Rule
	for _, rule := range rules {
		if unknown && rule.Action != api.RuleOn || !unknown && Matches(rule.Pattern, tool, definition) {
			matching = append(matching, rule)
		}
	}
	for _, rule := range matching {
		overridden := slices.ContainsFunc(matching, func(other api.Rule) bool { return covers(rule, other) && !covers(other, rule) })
		if !overridden && slices.Index(strictness, rule.Action) > slices.Index(strictness, winner.Action) {
			winner, found = rule, true
		}
	}
	return winner, found
}

// IsException reports whether a rule is milder than wide, and outranks it for some of its tools.
func IsException(rule, wide api.Rule) bool {
	return covers(wide, inherit(rule, wide.Project, config.FindCheckout(wide.Project).Main)) && slices.Index(strictness, rule.Action) < slices.Index(strictness, wide.Action)
}

// covers reports whether wide is, in every respect, at least as general as narrow.
func covers(wide, narrow api.Rule) bool {
	return (wide.Server == api.AnyServer || wide.Server == narrow.Server) &&
		(wide.Project == "" || wide.Project == narrow.Project) &&
		(wide.Agent == "" || strings.EqualFold(wide.Agent, narrow.Agent)) &&
		patternCovers(wide.Pattern, narrow.Pattern)
}

// patternCovers ranks * above @writes, that above other globs, and those above names. One glob covers another if it
// matches the other's text, as delete_* does delete_temp_*.
func patternCovers(wide, narrow string) bool {
	switch wide {
	case narrow, "*":
		return true
	case api.PatternWrites:
		return narrow != "*"
	}
	return narrow != api.PatternWrites && narrow != "*" && globMatches(wide, unescaper.Replace(narrow))
}

// Matches reports whether a rule's pattern takes in a tool.
func Matches(pattern, tool string, definition json.RawMessage) bool {
	if pattern == api.PatternWrites {
		return !isReadOnly(definition)
	}
	return globMatches(pattern, tool)
}

// globMatches hides slashes from path.Match, as they separate nothing in a tool's name.
func globMatches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}

var (
	escaper   = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `@`, `\@`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\*`, `*`, `\?`, `?`, `\[`, `[`, `\@`, `@`)
)

// Literal returns the pattern that matches one tool and no other, whatever its server has called it.
func Literal(tool string) string {
	if IsName(tool) {
		return tool
	}
	return escaper.Replace(tool)
}

// IsName reports whether a pattern is a tool's plain name.
func IsName(pattern string) bool {
	return !strings.HasPrefix(pattern, "@") && !strings.ContainsAny(pattern, `*?[\`)
}

func isReadOnly(definition json.RawMessage) bool {
	return gjson.GetBytes(definition, "annotations.readOnlyHint").Type == gjson.True
}

func isDestructive(definition json.RawMessage) bool {
	return gjson.GetBytes(definition, "annotations.destructiveHint").Type == gjson.True && !isReadOnly(definition)
}
