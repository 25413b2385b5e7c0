package config

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/internal/config/jsonedit"
)

// Object is a JSON object under construction whose keys keep their order.
type Object struct{ members []hujson.ObjectMember }

// ObjectOf starts from the members of a JSON object.
func ObjectOf(text json.RawMessage) *Object {
	root, _ := jsonedit.Parse(text)
	return &Object{jsonedit.Members(root)}
}

// Set replaces a key's value, or adds the key at the end.
func (o *Object) Set(key string, value any) *Object {
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}}
	member.Value, _ = jsonedit.Parse(Encode(value))
	if i := slices.IndexFunc(o.members, func(m hujson.ObjectMember) bool { return jsonedit.Name(m) == key }); i >= 0 {
		o.members[i] = member
	} else {
		o.members = append(o.members, member)
	}
	return o
}

// Without drops keys.
func (o *Object) Without(keys ...string) *Object {
	o.members = slices.DeleteFunc(o.members, func(m hujson.ObjectMember) bool { return slices.Contains(keys, jsonedit.Name(m)) })
	return o
}

// JSON returns the object as compact JSON.
func (o *Object) JSON() json.RawMessage {
	return jsonedit.Compact(hujson.Value{Value: &hujson.Object{Members: o.members}})
}

// withRest adds the entry's keys but those that the dialects spell differently.
func (o *Object) withRest(e *Entry) json.RawMessage {
	rest := ObjectOf(e.JSON).Without(slices.Concat(urlKeys, switchKeys)...)
	return o.join(rest.Without("type", "transport", "command", "args", "timeout", "timeout_ms")).JSON()
}

func (o *Object) join(other *Object) *Object { return &Object{slices.Concat(o.members, other.members)} }

// usualSpelling leaves a form to handle only "url", and a "command" that is a string.
func (e *Entry) usualSpelling() json.RawMessage {
	root, _ := jsonedit.Parse(e.JSON)
	switch command := jsonedit.Member(root, "command"); {
	case e.Command != "" && command.Value.Kind() == '[':
		return ObjectOf(e.JSON).Set("command", e.Command).Set("args", append([]string{}, e.Args...)).JSON()
	case e.URL == "" || jsonedit.Member(root, "url") != nil:
		return e.JSON
	case e.tryBoth:
		return ObjectOf(e.JSON).Without(urlKeys...).Set("url", e.URL).JSON()
	}
	return ObjectOf(e.JSON).Without(urlKeys...).Without("transport").Set("type", e.Transport).Set("url", e.URL).JSON()
}

// Common returns the entry in the common dialect's usual spelling, unexpanded and with its credentials.
func (e *Entry) Common() json.RawMessage {
	if e.Dialect == Common {
		return e.usualSpelling()
	}
	object := &Object{}
	if e.Command != "" {
		object.Set("command", e.Command)
	} else if e.URL != "" {
		object.Set("type", e.Transport).Set("url", e.URL)
	}
	if len(e.Args) > 0 {
		object.Set("args", e.Args)
	}
	if !e.Enabled {
		object.Set("disabled", true)
	}
	if e.Timeout > 0 {
		object.Set("timeout_ms", e.Timeout.Milliseconds())
	}
	return Rewrite(object.withRest(e), func(value Value) string { return strings.ReplaceAll(value.Text, opening, escapedOpening) })
}

// Mogick returns an entry of the common dialect in Mogick's. That has no variables, so ok is false if it uses any.
func (e *Entry) Mogick() (text json.RawMessage, ok bool) {
	object := &Object{}
	if e.Command != "" {
		object.Set("type", "local").Set("command", append([]string{e.Command}, e.Args...))
	} else if e.URL != "" {
		object.Set("type", transportRemote).Set("url", e.URL)
	}
	if e.Transport == TransportSSE {
		object.Set("transport", e.Transport)
	}
	object.Set("enabled", e.Enabled)
	if e.Timeout > 0 {
		object.Set("timeout", e.Timeout.Milliseconds())
	}
	ok = true
	text = Rewrite(object.withRest(e), func(value Value) string {
		ok = ok && !e.HasVariables(value.Text)
		return strings.ReplaceAll(value.Text, escapedOpening, opening)
	})
	return text, ok
}
