package config

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

// Pattern compiles an expression at its first use, as every `mcpool connect` links this package.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// references matches ${NAME}, ${KIND:NAME} and either with :-DEFAULT, where the default may hold one more reference.
// $${ stands for a plain ${. Anything else, such as a shell's ${1} or ${X%y}, is left as it is.
var references = Pattern(`\$\$\{|\$\{(?:(input|secret):([^{}:]+)|(env:)?([A-Za-z_][\w()]*|/))(:-((?:\$\{[^{}]*\}|[^{}])*))?\}`)

const opening, escapedOpening = "${", "$${"

// Variable is one ${...} of the common dialect. The escape $${ is one with no Name.
type Variable struct {
	Written, Name, Default string
	// Secret says that the keychain holds its value, and Project that it stands for the project's folder.
	Secret, Project, HasDefault bool
	// isEnv says that it is written ${env:NAME}.
	isEnv bool
}

func parseVariable(written string) Variable {
	part := references().FindStringSubmatch(written)
	return Variable{
		Written: written, Name: part[2] + part[4], Default: part[6], Secret: part[1] != "", isEnv: part[3] != "", HasDefault: part[5] != "",
		Project: slices.Contains([]string{"CLAUDE_PROJECT_DIR", "workspaceFolder", "workspaceRoot"}, part[4]),
	}
}

// ReplaceVariables returns text with each variable replaced.
func ReplaceVariables(text string, with func(Variable) string) string {
	return references().ReplaceAllStringFunc(text, func(written string) string { return with(parseVariable(written)) })
}

// fillIn is ReplaceVariables, but turns each escape into what it stands for.
func fillIn(text string, with func(Variable) string) string {
	return ReplaceVariables(text, func(v Variable) string {
		if v.Written == escapedOpening {
			return opening
		}
		return with(v)
	})
}

// variablesIn lists what the entry's dialect could look up for text, in defaults too.
func (e *Entry) variablesIn(text string) []Variable {
	var found []Variable
	if e.Dialect == Common {
		fillIn(text, func(v Variable) string {
			found = append(append(found, v), e.variablesIn(v.Default)...)
			return ""
		})
	}
	return found
}

// HasVariables reports whether the entry's dialect would look something up for text.
func (e *Entry) HasVariables(text string) bool { return len(e.variablesIn(text)) > 0 }

// SecretIDs lists the ids that the entry asks of the keychain.
func (e *Entry) SecretIDs() []string {
	var ids []string
	Rewrite(e.JSON, func(value Value) string {
		for _, v := range e.variablesIn(value.Text) {
			if v.Secret {
				ids = append(ids, v.Name)
			}
		}
		return value.Text
	})
	slices.Sort(ids)
	return slices.Compact(ids)
}

// expander resolves one entry's variables. It keeps the first failure and each secret that it meets.
type expander struct {
	Context
	entry   *Entry
	secrets []string
	err     error

	untrusted untrusted
	// metProject is set when a variable's value leads into the untrusted project.
	metProject bool
}

// expanded is a value with its variables filled in.
type expanded struct {
	text string
	// inProject says that the value leads into an untrusted project because that project is open. A path that the user
	// spelled out in a global file does not: it is the same in every project.
	inProject bool
}

func (x *expander) fail(err error) { x.err = cmp.Or(x.err, err) }

func (x *expander) failEntry(id string, args ...any) {
	x.fail(errorAt(x.entry.File, x.entry.Line, id, args...))
}

// expand makes one pass, so the value of a variable is never expanded itself.
func (x *expander) expand(text string) string {
	if x.entry.Dialect != Common {
		return text
	}
	return fillIn(text, x.resolve)
}

// expandPath also takes a leading ~ for the home folder.
func (x *expander) expandPath(text string) expanded {
	home := ""
	if rest, ok := cutHome(text); ok && x.entry.Dialect == Common {
		home, text = x.Home, rest
	}
	// A host has filled its own variables in already.
	x.metProject = x.entry.Source == SourceHost && x.untrusted.mentionedIn(text)
	text = home + x.expand(text)
	return expanded{text, x.metProject}
}

func cutHome(text string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(text, "~")
	return rest, ok && (rest == "" || os.IsPathSeparator(rest[0]))
}

func (x *expander) resolve(v Variable) string {
	value, err := x.lookUp(v)
	_, unset := errors.AsType[*UnsetVariableError](err)
	_, missing := errors.AsType[*MissingSecretError](err)
	if v.HasDefault && value == "" && (err == nil || unset || missing) {
		return x.expand(v.Default)
	}
	x.fail(err)
	x.metProject = x.metProject || v.Name != "mcpoolPath" && x.untrusted.mentionedIn(value)
	return value
}

func (x *expander) lookUp(v Variable) (string, error) {
	switch {
	case v.Secret:
		return x.fromKeychain(v.Name)
	case v.Project:
		if x.Project == "" {
			return "", &UnsetVariableError{v.Name}
		}
		return x.Project, nil
	case v.Name == "userHome" && !v.isEnv:
		return x.Home, nil
	case v.Name == "mcpoolPath" && !v.isEnv:
		return os.Executable()
	case v.Name == "/" || v.Name == "pathSeparator":
		return string(os.PathSeparator), nil
	}
	value := environ.Get(x.Env, v.Name)
	if value == "" && len(environ.Only(x.Env, v.Name)) == 0 {
		return "", &UnsetVariableError{v.Name}
	}
	x.secrets = append(x.secrets, redact.Find(v.Name, value)...)
	return value, nil
}

func (x *expander) fromKeychain(id string) (string, error) {
	value, err := "", ErrNoSecret
	if x.Secret != nil {
		value, err = x.Secret(x.entry.SecretFile(), x.entry.Name, id)
	}
	if errors.Is(err, ErrNoSecret) {
		return "", &MissingSecretError{id}
	} else if err != nil {
		return "", message.Error("config.secret-unreadable", "id", id, "cause", err)
	}
	x.secrets = append(x.secrets, value)
	return value, nil
}
