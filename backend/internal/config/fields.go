package config

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/internal/config/jsonedit"
)

// fields reads the keys of one object, and keeps the first fault for the whole entry. Keys are matched exactly, so
// that no reader of a trust review can be misled by "Command" beside "command".
type fields struct {
	*parser
	entry  *Entry
	object hujson.Value
}

// field is one key that is present and not null. The zero field is an absent one.
type field struct {
	key string
	hujson.Value
}

func (f field) present() bool { return f.key != "" }

func (r fields) fail(at hujson.Value, id string, args ...any) {
	if r.entry.Err == nil {
		err := r.errorAt(at, id, args...)
		r.entry.Err = err
		r.report(r.entry.Name, err, false)
	}
}

func (r fields) warn(at hujson.Value, id string, args ...any) {
	r.report(r.entry.Name, r.errorAt(at, id, args...), true)
}

// get returns a setting under whichever of its spellings is used. Spellings that disagree are a fault.
func (r fields) get(spellings ...string) field {
	var found field
	for _, key := range spellings {
		value := jsonedit.Member(r.object, key)
		switch {
		case value == nil || value.Value.Kind() == 'n':
		case !found.present():
			found = field{key, *value}
		case string(jsonedit.Compact(found.Value)) != string(jsonedit.Compact(*value)):
			r.fail(*value, "config.keys-disagree", "one", found.key, "other", key)
		}
	}
	return found
}

// text also takes a number or a boolean as it is written, as in "PORT": 8080.
func (r fields) text(f field) string {
	if !f.present() {
		return ""
	}
	literal, ok := f.Value.Value.(hujson.Literal)
	if !ok || literal.Kind() == 'n' {
		r.fail(f.Value, "config.not-a-string", "key", f.key)
		return ""
	}
	text := literal.String()
	if strings.ContainsRune(text, 0) {
		r.fail(f.Value, "config.nul", "key", f.key)
	}
	return text
}

func (r fields) texts(f field) []string {
	if !f.present() {
		return nil
	}
	list, ok := f.Value.Value.(*hujson.Array)
	if !ok {
		r.fail(f.Value, "config.not-an-array", "key", f.key)
		return nil
	}
	var texts []string
	for _, element := range list.Elements {
		texts = append(texts, r.text(field{f.key, element}))
	}
	return texts
}

// table reads an object of strings. A null leaves its name out.
func (r fields) table(f field, validName func(string) bool) map[string]string {
	table := map[string]string{}
	if f.present() && f.Value.Value.Kind() != '{' {
		r.fail(f.Value, "config.not-a-table", "key", f.key)
	}
	for _, member := range jsonedit.Members(f.Value) {
		if name := jsonedit.Name(member); !validName(name) {
			r.fail(member.Name, "config.bad-member-name", "key", f.key)
		} else if member.Value.Value.Kind() != 'n' {
			table[name] = r.text(field{f.key + "." + name, member.Value})
		}
	}
	return table
}

// flag also takes "true" and "false" in quotes.
func (r fields) flag(f field) *bool {
	if !f.present() {
		return nil
	}
	text := strings.ToLower(strings.TrimSpace(r.text(f)))
	if text != "true" && text != "false" {
		r.fail(f.Value, "config.not-a-flag", "key", f.key)
		return nil
	}
	return new(text == "true")
}

func (r fields) flagOr(key string, fallback bool) bool { return *cmp.Or(r.flag(r.get(key)), &fallback) }

// whole also takes a number in quotes. It returns zero for an absent or faulty one.
func (r fields) whole(f field, lowest, highest int) int {
	if !f.present() {
		return 0
	}
	text := strings.TrimSpace(r.text(f))
	number, err := strconv.ParseFloat(text, 64)
	// In quotes, "30.000" is thirty thousand to half the world.
	grouped := f.Value.Value.Kind() == '"' && strings.Contains(text, ".")
	if err != nil || grouped || !json.Valid([]byte(text)) || number != math.Trunc(number) || number < float64(lowest) || number > float64(highest) {
		r.fail(f.Value, "config.not-a-number", "key", f.key, "lowest", lowest, "highest", highest)
		return 0
	}
	return int(number)
}

// refuseRepeats fails the entry where a key appears twice, since programs differ in which one they use.
func (r fields) refuseRepeats() {
	for value := range r.object.All() {
		seen := map[string]bool{}
		for _, member := range jsonedit.Members(*value) {
			key := jsonedit.Name(member)
			if seen[key] && key != "//" {
				r.fail(member.Name, "config.key-twice", "key", key)
				return
			}
			seen[key] = true
		}
	}
}
