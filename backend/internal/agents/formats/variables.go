package formats

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

var (
	braced   = config.Pattern(`\$\{([^}]*)\}`)
	bare     = config.Pattern(`\$[A-Z_][A-Z0-9_]*\b|^\$[a-z]\w*$`)
	envBrace = config.Pattern(`\{env:([^}]*)\}`)
	// editorState is a variable that names a command, a setting, a file's content or what is open.
	editorState = config.Pattern(`^(?:\w+:[^-]|workspace|file|relativeFile|selectedText|lineNumber|execPath)`)
)

// poolVariables are those that the pool fills in itself.
var poolVariables = []string{"workspaceFolder", "userHome", "pathSeparator", "/", "CLAUDE_PROJECT_DIR", "mcpoolPath"}

// text rewrites a value's variables into the pool's syntax. ${X:-} is for the agents that take an unset variable as empty.
func (t *translation) text(text string) string {
	if t.foreign != nil && t.foreign.MatchString(text) {
		t.refuse(message.New("agents.foreign-value", "key", t.key))
	}
	switch t.Variables {
	case "plain", "simple":
		return text
	case "shell": // a lower-case word amid other text is more likely part of a password
		text = bare().ReplaceAllStringFunc(text, func(name string) string { return "${" + name[1:] + "}" })
		if t.roleOf(t.key) == "env" {
			return config.ReplaceVariables(text, emptyIfUnset)
		}
		return text
	case "editor":
		return braced().ReplaceAllStringFunc(text, t.editorVariable)
	case "braces":
		return envBrace().ReplaceAllString(strings.ReplaceAll(text, "${", "$${"), "$${$1:-}")
	}
	return strings.ReplaceAll(text, "${", "$${")
}

func emptyIfUnset(v config.Variable) string {
	if v.HasDefault || v.Name == "" || v.Secret {
		return v.Written
	}
	return "${" + v.Name + ":-}"
}

func (t *translation) editorVariable(written string) string {
	switch name := written[2 : len(written)-1]; {
	case strings.HasPrefix(name, "env:"):
		return config.ReplaceVariables(written, emptyIfUnset)
	case name == "workspaceRoot", name == "cwd":
		return "${workspaceFolder}"
	case name == "workspaceFolderBasename" && t.project != "":
		return filepath.Base(t.project)
	case strings.HasPrefix(name, "input:"), slices.Contains(poolVariables, name):
	case editorState().MatchString(name):
		t.refuse(message.New("agents.foreign-value", "key", written))
	}
	return written
}

// keepOwnVariables hands on, unexpanded, an argument's reference to the entry's own env: the server resolves that
// itself, as mcp-remote does in a header.
func (t *translation) keepOwnVariables() {
	args, _ := t.common["args"].([]any)
	env, _ := t.common["env"].(Object)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = config.ReplaceVariables(text, func(v config.Variable) string {
				if own, ok := env[v.Name].(string); ok && !v.HasDefault && soleVariable(own) != v.Name {
					return "$" + v.Written
				}
				return v.Written
			})
		}
	}
}

// soleVariable is X where text is just ${X}.
func soleVariable(text string) (name string) {
	config.ReplaceVariables(text, func(v config.Variable) string {
		if v.Written == text && !v.Secret && v.Default == "" {
			name = v.Name
		}
		return ""
	})
	return name
}

// Variables names what a definition takes from the environment.
func Variables(d config.Definition) (names []string) {
	d.Map(func(text string) string {
		return config.ReplaceVariables(text, func(v config.Variable) string {
			if v.Name != "" && !v.Secret && !slices.Contains(poolVariables, v.Name) {
				names = append(names, v.Name)
			}
			return ""
		})
	})
	if name, ok := d.Auth["client_secret_env"].(string); ok {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// spell rewrites a value's variables into the agent's syntax. One that the agent cannot expand gets its value now.
func (d *Dialect) spell(text string, m Machine) string {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = filepath.Join(m.Home, rest)
	}
	return config.ReplaceVariables(text, func(v config.Variable) string {
		switch {
		case v.Name == "":
			return "${"
		case v.Secret, d.Variables == "editor" && slices.Contains(poolVariables, v.Name) && v.Name != "CLAUDE_PROJECT_DIR":
			return v.Written
		case v.Project:
			return "."
		case v.Name == "userHome":
			return m.Home
		case v.Name == "/", v.Name == "pathSeparator":
			return string(filepath.Separator)
		case d.Variables == "plain":
			return strings.Replace(v.Written, "${env:", "${", 1)
		case d.Variables == "" || v.Default != "":
			return cmp.Or(m.Getenv(v.Name), d.spell(v.Default, m))
		}
		return d.reference(v.Name)
	})
}

func (d *Dialect) reference(name string) string {
	return map[string]string{"plain": "${" + name + ":-}", "simple": "${" + name + "}", "shell": "${" + name + "}", "editor": "${env:" + name + "}", "braces": "{env:" + name + "}"}[d.Variables]
}
