package launcher

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
)

// tool is one launcher.
type tool interface {
	// read fills in the line's packages, and reports whether it understands all of the launcher's arguments.
	read(l *line) bool
	// question returns the run in which the launcher reports.
	question(c *Cache, l *line, w way) (proctree.Spec, error)
	// understand adds to a report what the launcher's answer says of the program.
	understand(l *line, a answer, r *report)
	// variables decide what the launcher does, as far as the files that it reads do not.
	variables() []string
	// settings are files whose change may change what the launcher does.
	settings(l *line) []string
	// localInstalls are where the project may hold the package.
	localInstalls(l *line) []string
	// residentBytes is the private memory of a launcher that has waited for a minute, as measured on Linux.
	residentBytes() uint64
}

var tools = map[string]tool{"npx": npx{}, "uvx": uvx{}}

// line is a command line that a launcher is known to run.
type line struct {
	spec    proctree.Spec
	tool    tool
	kind    string
	program string // the launcher's file

	// The arguments are the launcher's flags, one word for the package or its command, and the server's own.
	flags []flag
	word  string
	args  []string

	// packages are as written. name is the first one's, without its version.
	packages []string
	name     string
	floating bool
	// everyTime marks a folder, a repository or the like, which the launcher looks at anew at each start.
	everyTime bool
}

// flag has the words that it was written in.
type flag struct {
	name, value string
	words       []string
}

func parse(spec proctree.Spec) *line {
	spec = proctree.UnwrapShell(spec)
	kind := strings.ToLower(filepath.Base(spec.Command))
	kind = strings.TrimSuffix(strings.TrimSuffix(kind, ".cmd"), ".exe")
	l := &line{spec: spec, kind: kind, tool: tools[kind]}
	if l.tool == nil || !l.tool.read(l) {
		return nil
	}
	var err error
	if l.program, err = proctree.LookPath(spec.Command, spec.Dir, spec.Env); err != nil {
		return nil
	}
	return l
}

// split fails at a flag that is in neither list: it might take a value, or change what the launcher does.
func (l *line) split(switches, valued []string) bool {
	rest := l.spec.Args
	for len(rest) > 0 && strings.HasPrefix(rest[0], "-") && rest[0] != "--" {
		name, value, inline := strings.Cut(rest[0], "=")
		words := 1
		switch {
		case slices.Contains(switches, name) || inline && slices.Contains(valued, name):
		case slices.Contains(valued, name) && len(rest) > 1:
			value, words = rest[1], 2
		default:
			return false
		}
		l.flags, rest = append(l.flags, flag{name, value, rest[:words]}), rest[words:]
	}
	if len(rest) > 0 && rest[0] == "--" {
		rest = rest[1:]
	}
	if len(rest) == 0 || rest[0] == "" || rest[0][0] == '-' {
		return false
	}
	l.word, l.args = rest[0], rest[1:]
	return true
}

// exact reports whether the line names one version in a registry. Where the launcher's cache lacks that, so may the list
// of versions that it has cached.
func (l *line) exact() bool { return !l.floating && !l.everyTime }

func (l *line) values(names ...string) (values []string) {
	for _, f := range l.flags {
		if slices.Contains(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

func (l *line) flagWords() (words []string) {
	for _, f := range l.flags {
		words = append(words, f.words...)
	}
	return words
}

// managerVariables choose the runtime, where a version manager's shim stands in for the launcher.
var managerVariables = []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "VOLTA_*", "ASDF_*", "MISE_*", "NODENV_*", "PYENV_*"}

// key is equal for two lines that the launcher treats alike.
func (l *line) key() string {
	env := environ.Only(l.spec.Env, slices.Concat(managerVariables, l.tool.variables())...)
	slices.Sort(env)
	return state.Digest(slices.Concat([]string{l.program, l.spec.Dir, l.word}, l.flagWords(), env)...)
}

// upwards returns the files of those names in the working folder and in each one above it.
func (l *line) upwards(names ...string) (files []string) {
	for dir, below := l.spec.Dir, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// onPath returns where the launcher would find a program.
func (l *line) onPath(name string) string {
	path, _ := proctree.LookPath(name, l.spec.Dir, l.spec.Env)
	return path
}

// pattern compiles at first use, which spares every command and guard the time and the memory.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
