package wire

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Member is one key of an Object and its value as it was written.
type Member struct {
	key   []byte // as it was written, with quotes
	name  []byte // with escapes decoded
	Value []byte
}

// Name is the member's key.
func (m Member) Name() string { return string(m.name) }

// Object is a JSON object taken apart one level deep. Its methods return copies, and never re-encode a value.
type Object []Member

// ParseObject takes data apart. It returns nil for anything but a valid object; an empty one is not nil.
func ParseObject(data []byte) Object {
	var o Object
	if s := (scanner{data: data}); s.peek() != '{' || !s.object(&o) || !s.atEnd() {
		return nil
	}
	return o
}

// Elements yields the elements of an array, up to its first fault.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := scanner{data: array}
		s.sequence('[', ']', func() bool {
			element := s.span(s.value)
			return element != nil && yield(element)
		})
	}
}

// Lists reports whether an array has the string text among its elements.
func Lists(array []byte, text string) bool {
	for element := range Elements(array) {
		if IsText(element) && Text(element) == text {
			return true
		}
	}
	return false
}

// Get returns the value of name, or nil. Of two, the last counts, as it does for most parsers.
func (o Object) Get(name string) []byte {
	for i := len(o) - 1; i >= 0; i-- {
		if string(o[i].name) == name {
			return o[i].Value
		}
	}
	return nil
}

// Has reports whether name is there with a value other than null.
func (o Object) Has(name string) bool { return present(o.Get(name)) }

// Text returns the value of name if it is a string.
func (o Object) Text(name string) string { return Text(o.Get(name)) }

// Object returns the value of name if it is an object.
func (o Object) Object(name string) Object { return ParseObject(o.Get(name)) }

// IsTrue reports whether the value of name is true.
func (o Object) IsTrue(name string) bool { return string(o.Get(name)) == "true" }

// With sets name to value, which must be valid JSON, keeping the member's place.
func (o Object) With(name string, value []byte) Object {
	if !slices.ContainsFunc(o, func(m Member) bool { return string(m.name) == name }) {
		return slices.Concat(o, Object{{key: Quote(name), name: []byte(name), Value: value}})
	}
	changed := slices.Clone(o)
	for i := range changed {
		if string(changed[i].name) == name {
			changed[i].Value = value
		}
	}
	return changed
}

// WithText sets name to a string.
func (o Object) WithText(name, text string) Object { return o.With(name, Quote(text)) }

// Without drops the named members.
func (o Object) Without(names ...string) Object {
	named := func(m Member) bool { return slices.Contains(names, string(m.name)) }
	if !slices.ContainsFunc(o, named) {
		return o
	}
	return slices.DeleteFunc(slices.Clone(o), named)
}

// Ambiguous returns the first of names that another parser might read differently: one that occurs twice, or in
// another case, which Go's encoding/json accepts.
func (o Object) Ambiguous(names ...string) string {
	for _, name := range names {
		seen := false
		for _, m := range o {
			plainlyOther := len(m.name) < len(name) || m.name[0] < utf8.RuneSelf && m.name[0]|0x20 != name[0]|0x20
			if plainlyOther || !bytes.EqualFold(m.name, []byte(name)) {
				continue
			}
			if seen || string(m.name) != name {
				return name
			}
			seen = true
		}
	}
	return ""
}

// Frame puts the object together again.
func (o Object) Frame() Frame { return o.appendTo(make(Frame, 0, 4*len(o)+2)) }

func (o Object) appendTo(frame Frame) Frame {
	frame = append(frame, openBrace)
	for i, m := range o {
		if i > 0 {
			frame = append(frame, comma)
		}
		frame = append(frame, m.key, colon, m.Value)
	}
	return append(frame, closeBrace)
}

// Bytes is Frame in one piece.
func (o Object) Bytes() []byte { return o.Frame().Bytes() }

// Text decodes a JSON string. Any other value gives "".
func Text(value []byte) string {
	if !IsText(value) {
		return ""
	}
	if plain := value[1:]; plainPrefix(plain) == len(plain)-1 && plain[len(plain)-1] == '"' {
		return string(plain[:len(plain)-1])
	}
	return gjson.ParseBytes(value).Str
}

// IsText reports whether a valid value is a string.
func IsText(value []byte) bool { return len(value) > 0 && value[0] == '"' }

// IsObject reports whether a valid value is an object.
func IsObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

// IsArray reports whether a valid value is an array.
func IsArray(value []byte) bool { return len(value) > 0 && value[0] == '[' }

// Quote encodes text as a JSON string.
func Quote(text string) []byte { return gjson.AppendJSONString(make([]byte, 0, len(text)+2), text) }

// Number encodes n.
func Number(n int64) []byte { return strconv.AppendInt(nil, n, 10) }

// Int decodes a whole number, also one that came back as a string or a float. Anything else gives 0.
func Int(value []byte) int64 { return gjson.ParseBytes(value).Int() }

func present(value []byte) bool { return value != nil && string(value) != "null" }
