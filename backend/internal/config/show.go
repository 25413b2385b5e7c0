package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/internal/platform/redact"
)

// Value is one string or number of an entry.
type Value struct {
	// Key is the entry's key under which it lies. Name is its variable, header or key, or the flag before it.
	Key, Name string
	Text      string
}

// Rewrite returns an entry's JSON with each value replaced by what change makes of it. Keys keep their order.
func Rewrite(entry json.RawMessage, change func(Value) string) json.RawMessage {
	root, err := jsonedit.Parse(entry)
	if err != nil || root.Value == nil {
		return entry
	}
	rewrite(&root, Value{}, change)
	return jsonedit.Compact(root)
}

func rewrite(node *hujson.Value, at Value, change func(Value) string) {
	switch content := node.Value.(type) {
	case hujson.Literal:
		if at.Text = content.String(); content.Kind() == '"' || content.Kind() == '0' {
			if changed := change(at); changed != at.Text {
				node.Value = hujson.String(changed)
			}
		}
	case *hujson.Object:
		for i, member := range content.Members {
			name := jsonedit.Name(member)
			rewrite(&content.Members[i].Value, Value{Key: cmp.Or(at.Key, name), Name: name}, change)
		}
	case *hujson.Array:
		words := make([]string, len(content.Elements))
		for i, element := range content.Elements {
			literal, _ := element.Value.(hujson.Literal)
			words[i] = literal.String()
			rewrite(&content.Elements[i], Value{Key: at.Key, Name: flagBefore(words, i)}, change)
		}
	}
}

// flagBefore returns the option whose value words[i] would be.
func flagBefore(words []string, i int) string {
	if i == 0 || !strings.HasPrefix(words[i-1], "-") || strings.Contains(words[i-1], "=") || strings.HasPrefix(words[i], "-") {
		return ""
	}
	return words[i-1]
}

// Credentials returns where one of the entry's values holds literal credentials.
func (e *Entry) Credentials(value Value) []redact.Span {
	if e.Dialect != Common || !strings.Contains(value.Text, opening) {
		return redact.Locate(value.Name, value.Text)
	}
	return literalsAmongVariables(value)
}

// ReplaceCredentials returns one of the entry's values with each literal credential replaced by what with makes of it.
func (e *Entry) ReplaceCredentials(value Value, with func(credential string) string) string {
	return redact.Replace(value.Text, e.Credentials(value), with)
}

// literalsAmongVariables blanks the variables out, keeping the offsets. A variable is no literal, even where it is
// escaped for the server to expand, but its default may be one.
func literalsAmongVariables(value Value) []redact.Span {
	const unknown, wrapping = "\x00", "\x01"
	text := strings.ReplaceAll(value.Text, escapedOpening, wrapping+opening)
	blanked := []byte(text)
	var spans []redact.Span
	for _, at := range references().FindAllStringIndex(text, -1) {
		v := parseVariable(text[at[0]:at[1]])
		if v.Default == "" || strings.Contains(v.Default, opening) {
			copy(blanked[at[0]:], strings.Repeat(unknown, at[1]-at[0]))
			continue
		}
		start := at[1] - len("}") - len(v.Default)
		copy(blanked[at[0]:], strings.Repeat(wrapping, start-at[0])+v.Default+wrapping)
		for _, span := range redact.Locate(v.Name, v.Default) {
			spans = append(spans, redact.Span{Start: start + span.Start, End: start + span.End})
		}
	}
	text = string(blanked)
	for _, span := range redact.Locate(value.Name, text) {
		part := text[span.Start:span.End]
		if bare := strings.Trim(part, wrapping); bare != "" && !strings.ContainsAny(bare, unknown+wrapping) {
			start := span.Start + strings.Index(part, bare)
			spans = append(spans, redact.Span{Start: start, End: start + len(bare)})
		}
	}
	return spans
}

// Mask returns some JSON of the entry with each literal credential replaced by what hide makes of it.
func (e *Entry) Mask(text json.RawMessage, hide func(credential string) string) json.RawMessage {
	return Rewrite(text, func(value Value) string { return e.ReplaceCredentials(value, hide) })
}

// Literals lists the credentials that are written in the entry. Callers must not change the list.
func (e *Entry) Literals() []string {
	return e.literals.get(func() (all []string) {
		e.Mask(e.JSON, func(credential string) string {
			all = append(all, credential)
			return credential
		})
		return all
	})
}

// longestTarget keeps one entry from bloating every status, and mostMasked from slowing it.
const longestTarget, mostMasked = 2000, 32 << 10

// Target is the command line or URL as written, with credentials masked and hidden characters made visible.
func (e *Entry) Target() string {
	return e.target.get(func() string {
		words, size := e.words(), 0
		// Only whole words are dropped, since part of a credential may no longer look like one.
		if end := slices.IndexFunc(words, func(word string) bool { size += len(word) + 1; return size > mostMasked }); end >= 0 {
			words = append(words[:end], "…")
		}
		target := []rune(e.line(words, func(string) string { return redact.Hidden }))
		if len(target) > longestTarget {
			target = append(target[:longestTarget], '…')
		}
		return string(target)
	})
}

// TargetWith is Target at full length, with each literal credential replaced by what hide makes of it.
func (e *Entry) TargetWith(hide func(credential string) string) string {
	return e.line(e.words(), hide)
}

func (e *Entry) words() []string { return append([]string{cmp.Or(e.Command, e.URL)}, e.Args...) }

func (e *Entry) line(words []string, hide func(credential string) string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = e.ReplaceCredentials(Value{Name: flagBefore(words, i), Text: word}, hide)
		if word == "" && i > 0 || strings.ContainsAny(word, " \t\n\"'") {
			shown[i] = strconv.Quote(shown[i])
		}
	}
	return redact.Visible(strings.Join(shown, " "))
}

// Essence is the part of the entry that trust is about, in one form however it is written: every key but those that
// only tune the pool.
func (e *Entry) Essence() json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(e.JSON))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	if object, ok := value.(map[string]any); ok {
		for _, key := range tuningKeys {
			delete(object, key)
		}
	}
	return Encode(value)
}

// Digest identifies the entry's Essence.
func (e *Entry) Digest() string {
	return e.digest.get(func() string { return digest(e.Essence()) })
}

// Indent lays JSON out for reading, with hidden characters made visible.
func Indent(text json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Indent(&out, text, "", "  ")
	return redact.Visible(out.String())
}

// Encode is JSON as a person would write it, with & and < left alone.
func Encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // TOML's nan and inf
		return fmt.Append(nil, value)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
