package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/message"
)

// ChoiceKeys are the keys that a user can set for themselves, about an entry in any file.
var ChoiceKeys = []string{
	"scope", "acrossProjects", "agents", "sandbox", "startup", "maxConcurrentCalls", "timeout_ms", "startup_timeout_ms",
}

// AllAgents is the value of "agents" that lifts a limit.
const AllAgents = "all"

// Sandbox is what a confined server may do, besides reading the system and its own code, and writing the project and a
// private home.
type Sandbox struct {
	Read, Write []string
	Network     bool
}

// MayUse reports whether an agent, named by its id, may use the server. No id stands for the user's own commands
// and for a plain connection, which may use all.
func (e *Entry) MayUse(agent string) bool {
	return agent == "" || e.Agents == nil || slices.Contains(e.Agents, agent)
}

// choices are what the pool's own file says about one entry of any file.
type choices struct {
	object hujson.Value
	err    error
}

func (p *parser) readChoices(name string, object hujson.Value) {
	r := fields{p, &Entry{Name: name}, object}
	if object.Value.Kind() != '{' {
		r.fail(object, "config.not-an-object", "key", name)
	}
	// An unknown key fails the entry, since a misspelt "sandbox" must not let it run unconfined.
	for _, member := range jsonedit.Members(object) {
		if key := jsonedit.Name(member); !slices.Contains(ChoiceKeys, key) && !isComment(member) {
			r.fail(member.Name, "config.not-a-choice", "key", key, "keys", ChoiceKeys)
		}
	}
	r.refuseRepeats()
	r.readPooling()
	p.file.choices[name] = choices{object, r.entry.Err}
}

// Apply returns the entry with the choices that this part of the pool's own file has for its name.
func (f *File) Apply(entry *Entry) *Entry {
	chosen, found := f.choices[entry.Name]
	if !found {
		return entry
	}
	changed := *entry
	changed.Err, changed.Choices = cmp.Or(entry.Err, chosen.err), jsonedit.Compact(chosen.object)
	fields{newParser(f.Place, nil), &changed, chosen.object}.readPooling()
	return &changed
}

// readPooling reads the ChoiceKeys. It changes only what is written, so that choices can be read over an entry.
func (r fields) readPooling() {
	e := r.entry
	scope := r.get("scope")
	switch word := plainSpelling(r.text(scope)); word {
	case "":
	case ScopeProject, ScopeSession:
		e.Scope, e.ScopeSet = word, true
	default:
		r.fail(scope.Value, "config.bad-scope")
	}
	if startup := r.get("startup"); startup.present() {
		literal, _ := startup.Value.Value.(hujson.Literal)
		if e.Startup = plainSpelling(literal.String()); e.Startup != StartupLazy && e.Startup != StartupEager {
			e.Startup = StartupEager
			r.warn(startup.Value, "config.bad-startup")
		}
	}
	e.AcrossProjects = cmp.Or(r.flag(r.get("acrossProjects")), e.AcrossProjects)
	e.Limit = cmp.Or(r.whole(r.get(limitKeys...), 1, MaxLimit), e.Limit)
	r.readMilliseconds(r.get("timeout_ms"), &e.Timeout)
	r.readMilliseconds(r.get("startup_timeout_ms"), &e.StartTimeout)
	r.readAgents(r.get("agents"))
	r.readSandbox(r.get("sandbox"))
}

func (r fields) readMilliseconds(f field, into *time.Duration) {
	if f.present() {
		*into = time.Duration(r.whole(f, 0, math.MaxInt32)) * time.Millisecond
	}
}

func (r fields) readAgents(f field) {
	switch {
	case !f.present():
	case f.Value.Value.Kind() == '"' && r.text(f) == AllAgents:
		r.entry.Agents = nil
	default:
		r.entry.Agents = append([]string{}, r.texts(f)...)
	}
}

func (r fields) readSandbox(f field) {
	if !f.present() {
		return
	}
	sandbox := &Sandbox{Network: true}
	if r.entry.Sandbox = sandbox; f.Value.Value.Kind() != '{' {
		if on := r.flag(f); on != nil && !*on {
			r.entry.Sandbox = nil
		}
		return
	}
	r.object = f.Value
	for _, member := range jsonedit.Members(f.Value) {
		if key := jsonedit.Name(member); !slices.Contains([]string{"read", "write", "network"}, key) && !isComment(member) {
			r.fail(member.Name, "config.bad-sandbox", "key", key)
		}
	}
	sandbox.Read, sandbox.Write = r.texts(r.get("read")), r.texts(r.get("write"))
	sandbox.Network = r.flagOr("network", true)
}

// CheckChoices reports what is wrong with an object of choices, if anything. A null stands for no choice.
func CheckChoices(object json.RawMessage) error {
	value, err := jsonedit.Parse(object)
	if err != nil || value.Value == nil {
		return message.Error("config.not-an-object", "key", keyChoices)
	}
	p := newParser(Place{}, nil)
	p.readChoices("", value)
	return p.firstFault
}

// Choose returns the text of the pool's own file with choices about a server changed; a null takes one back. They go
// into the entry if it is in that place itself, and under "choices" otherwise.
func Choose(place Place, text []byte, name string, values map[string]json.RawMessage) ([]byte, error) {
	file, err := Parse(place, text)
	if err != nil {
		return nil, err
	}
	aside := place.keyPath(keyChoices, name)
	path := aside
	if entry := file.Find(name); entry != nil && !entry.Stub {
		path = entry.KeyPath
	}
	var edits []jsonedit.Edit
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == limitKeys[0] {
			for _, spelling := range limitKeys[1:] {
				edits = append(edits, jsonedit.Edit{Path: slices.Concat(path, []string{spelling})})
			}
		}
		if !slices.Equal(path, aside) {
			edits = append(edits, jsonedit.Edit{Path: slices.Concat(aside, []string{key})})
		}
		edit := jsonedit.Edit{Path: slices.Concat(path, []string{key})}
		if string(values[key]) != "null" {
			edit.Value = values[key]
		}
		edits = append(edits, edit)
	}
	if text, err = jsonedit.Apply(text, edits); err != nil {
		return nil, err
	}
	return prune(text, aside)
}

// prune deletes the object at a key path if it is empty, and then each one above it that this leaves empty.
func prune(text []byte, path []string) (_ []byte, err error) {
	for ; len(path) > 0 && err == nil; path = path[:len(path)-1] {
		if value, _ := jsonedit.Get(text, path); string(value) != "{}" {
			break
		}
		text, err = jsonedit.Delete(text, path)
	}
	return text, err
}
