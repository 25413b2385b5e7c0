package agents

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

const program = "mcpool"

// link is an agent's entry that runs `mcpool connect`. Without a server it is the pool's entry, which serves the rest.
type link struct {
	executable, agent, server string
	// except holds names of servers, and of files whose servers the agent reads itself.
	except []string
	// others are the arguments that wiring has no say in, such as --search.
	others []string
}

func parseLink(entry formats.Entry) *link {
	connect := slices.Index(entry.Args, "connect")
	if connect < 0 || !strings.HasPrefix(strings.ToLower(filepath.Base(entry.Command)), program) {
		return nil
	}
	l := &link{executable: entry.Command}
	for args := slices.Concat(entry.Args[:connect], entry.Args[connect+1:]); len(args) > 0; args = args[1:] {
		flag, value, joined := strings.Cut(args[0], "=")
		if !slices.Contains([]string{"--agent", "--server", "--except"}, flag) {
			l.others = append(l.others, args[0])
			continue
		}
		if !joined && len(args) > 1 {
			args, value = args[1:], args[1]
		}
		switch flag {
		case "--agent":
			l.agent = value
		case "--server":
			l.server = value
		default:
			names, _ := SplitNames(value)
			l.except = append(l.except, names...)
		}
	}
	return l
}

// offers reports whether the pool's entry serves a server to an agent that may use it.
func (l *link) offers(entry *config.Entry) bool { return l != nil && !entry.Among(l.except) }

func (l *link) isPool() bool { return l != nil && l.server == "" }

func (l *link) line() []string {
	line := append([]string{l.executable, "connect", "--agent", l.agent}, l.others...)
	if l.server != "" {
		return append(line, "--server", l.server)
	}
	except := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(l.except))), func(name string) bool {
		return strings.TrimSpace(name) == "" || strings.Contains(name, "\n") // no server's name, and connect would refuse it
	})
	if len(except) == 0 {
		return line
	}
	return append(line, "--except", joinNames(except))
}

// lastingPath prefers a link to the executable that PATH holds: package managers keep that one in place, while the
// folder behind it bears a version.
func lastingPath(executable string, env []string) string {
	target, err := os.Stat(executable)
	if err != nil {
		return executable
	}
	for _, folder := range filepath.SplitList(environ.Get(env, "PATH")) {
		candidate := filepath.Join(folder, filepath.Base(executable))
		if info, err := os.Stat(candidate); err == nil && filepath.IsAbs(folder) && os.SameFile(info, target) && resolved(candidate) != candidate {
			return candidate
		}
	}
	return executable
}

// resolved is empty for a path that is gone.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return target
}

// command is a command line to suggest, for a project where root is set.
func command(root string, args ...string) string {
	if root != "" {
		args = append(args, "-C", root)
	}
	for i, arg := range args {
		args[i] = environ.ShellQuote(arg)
	}
	return program + " " + strings.Join(args, " ")
}

// SplitNames reads a flag's list of names. Spaces around a name are dropped, unless it stands in double quotes.
func SplitNames(text string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	names, err := reader.Read()
	if err != nil || strings.Contains(strings.TrimSpace(text), "\n") {
		return nil, message.Error("agents.bad-names")
	}
	for i, name := range names {
		if _, column := reader.FieldPos(i); column > len(text) || text[column-1] != '"' {
			names[i] = strings.TrimSpace(name)
		}
	}
	return names, nil
}

// joinNames is the reverse of SplitNames.
func joinNames(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		if words[i] = name; strings.ContainsAny(name, `,"`) || strings.TrimSpace(name) != name {
			words[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return strings.Join(words, ",")
}
