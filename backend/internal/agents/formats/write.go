package formats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/keypath"
)

// New returns an entry that has only the keys which the agent needs in each.
func (d *Dialect) New(name string) Object {
	entry := Merge(d.Defaults, nil)
	if d.Named {
		entry["name"] = name
	}
	return entry
}

// writer fills in an entry, and notes the first key that the agent has no counterpart for.
type writer struct {
	*Dialect
	entry   Object
	missing string
}

func (w *writer) set(r role, value any) {
	switch key := w.keyFor(r); {
	case isEmpty(value):
	case key == "":
		w.missing = cmp.Or(w.missing, string(r))
	default:
		w.entry[key] = value
	}
}

// Write returns entry with a definition in place of its launch keys. If the agent cannot express one of the definition's
// keys, missing names it.
func (d *Dialect) Write(entry Object, def config.Definition, m Machine) (_ Object, missing string) {
	w := &writer{Dialect: d, entry: d.WithLaunch(entry, nil)}
	def = w.takeVariables(def).Map(func(text string) string { return d.spell(text, m) })
	if def.Command != "" {
		w.local(def)
	} else {
		w.remote(def)
	}
	return w.entry, w.missing
}

// takeVariables moves the values that are just a variable to the keys that an agent with no syntax for them has instead.
func (w *writer) takeVariables(def config.Definition) config.Definition {
	def.Env, def.Headers = maps.Clone(def.Env), maps.Clone(def.Headers)
	for _, name := range slices.Sorted(maps.Keys(def.Env)) {
		if w.PassesByName() && soleVariable(def.Env[name]) == name {
			delete(def.Env, name)
			w.pass(name)
		}
	}
	variables := Object{}
	for name, value := range def.Headers {
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		switch variable := soleVariable(token); {
		case variable == "":
		case isBearer && name == "Authorization" && w.keyFor("bearerVariable") != "":
			w.set("bearerVariable", variable)
			delete(def.Headers, name)
		case !isBearer && w.keyFor("headerVariables") != "":
			variables[name] = variable
			delete(def.Headers, name)
		}
	}
	w.set("headerVariables", variables)
	return def
}

func (w *writer) local(def config.Definition) {
	w.set("type", w.Types[config.TransportStdio])
	if w.keyFor("commandLine") != "" {
		w.set("commandLine", keypath.List(append([]string{def.Command}, def.Args...)))
	} else {
		w.set("command", def.Command)
		w.entry[w.keyFor("args")] = keypath.List(def.Args) // some agents need it even if it is empty
	}
	w.set("env", table(def.Env))
	w.set("cwd", def.Cwd)
	w.set("envFile", def.EnvFile)
}

func (w *writer) remote(def config.Definition) {
	transport := cmp.Or(def.Type, config.TransportHTTP)
	if exact := role(transport + "Url"); w.keyFor(exact) != "" && (def.Type != "" || w.keyFor("url") == "" || w.Types[transport] != "") {
		w.set(exact, def.URL)
	} else {
		w.set("url", def.URL)
	}
	w.set("type", w.Types[transport])
	w.set("headers", table(def.Headers))
	if w.keyFor("auth") != "" {
		w.set("auth", def.Auth)
		return
	}
	oauth := Object{}
	for _, key := range slices.Sorted(maps.Keys(def.Auth)) {
		switch {
		case key == "type":
		case w.OAuth[key] != "":
			oauth[w.OAuth[key]] = def.Auth[key]
		default:
			w.set(role(key), def.Auth[key])
		}
	}
	w.set("oauth", oauth)
}

func table(texts map[string]string) Object {
	object := Object{}
	for name, text := range texts {
		object[name] = text
	}
	return object
}

// Link returns entry with a command line in place of its launch keys. The command gets the named variables, also from
// an agent that withholds its environment.
func (d *Dialect) Link(entry Object, line, variables []string) Object {
	w := &writer{Dialect: d, entry: d.WithLaunch(entry, nil)}
	env := map[string]string{}
	for _, name := range d.Withheld(variables) {
		if w.PassesByName() {
			w.pass(name)
		} else {
			env[name] = d.reference(name)
		}
	}
	w.local(config.Definition{Command: line[0], Args: line[1:], Env: env})
	if key := d.keyFor("type"); entry[key] == config.TransportStdio {
		w.entry[key] = entry[key]
	}
	return w.entry
}

// Relink is Link for an entry that is a link already. It keeps what the user has added, such as a variable.
func (d *Dialect) Relink(entry Object, line, variables []string) Object {
	next, env := d.Link(entry, line, variables), d.keyFor("env")
	if nested, ok := entry[d.keyFor("nested")].(Object); ok { // an agent may have moved the launch keys there
		entry = nested
	}
	for key, value := range d.WithLaunch(nil, entry) {
		if r := d.roleOf(key); r == "env" {
			fresh, _ := next[env].(Object)
			kept, _ := value.(Object)
			next[key] = Merge(fresh, kept)
		} else if next[key] == nil && slices.Contains(localRoles, r) && r != "args" {
			next[key] = value
		}
	}
	return next
}

// PassesByName reports whether the agent can be asked for a variable that may be unset, and then leaves it so.
func (d *Dialect) PassesByName() bool { return d.keyFor("passedVariables") != "" }

// Withheld returns those of the variables that a link must ask the agent for.
func (d *Dialect) Withheld(variables []string) []string {
	if d.Inherits || d.Variables == "" && !d.PassesByName() {
		return nil
	}
	return variables
}

func (w *writer) pass(name string) {
	key := w.keyFor("passedVariables")
	if names, _ := w.entry[key].([]any); !slices.Contains(Strings(names), name) {
		w.entry[key] = append(slices.Clip(names), name)
	}
}

// Unlink takes from a link the list of variables that only a command can have, if it is to become a remote server's entry.
func (d *Dialect) Unlink(link Object, def config.Definition) Object {
	entry := maps.Clone(link)
	if def.URL != "" {
		delete(entry, d.keyFor("passedVariables"))
	}
	return entry
}

// WithAddedEnv adds to a definition the variables that a user has given its link, which reach the server through that.
func WithAddedEnv(def config.Definition, link Entry) config.Definition {
	env := maps.Clone(link.Env)
	if maps.DeleteFunc(env, func(name, value string) bool { return soleVariable(value) == name }); len(env) > 0 && def.Command != "" {
		maps.Copy(env, def.Env)
		def.Env = env
	}
	return def
}

// SetTimeout gives a new entry a time limit for calls, if the agent has a key for that.
func (d *Dialect) SetTimeout(entry Object, milliseconds int64) {
	if milliseconds == 0 || milliseconds == d.TimeoutMS {
		return
	}
	if key := d.keyFor("milliseconds"); key != "" {
		entry[key] = milliseconds
	} else if key := d.keyFor("seconds"); key != "" {
		entry[key] = (milliseconds + 999) / 1000
	}
}

// SwitchOff reports whether the agent has a key to switch an entry off, and sets it.
func (d *Dialect) SwitchOff(entry Object) bool {
	key := cmp.Or(d.keyFor("enabled"), d.keyFor("disabled"))
	if key != "" {
		entry[key] = d.roleOf(key) == "disabled"
	}
	return key != ""
}
