package config

import (
	"path/filepath"
	"strings"

	"mcpool/backend/internal/config/userfile"
)

// The dotenv libraries for Go expand a bare $X, drop the backslashes of a Windows path, or quote the file's secrets in
// their errors, so the format is read here.

var (
	envAssignment  = Pattern(`^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=`)
	envComment     = Pattern(`[ \t]#.*`)
	envWindowsPath = Pattern(`^"(?:[A-Za-z]:|\.\.?|~|\\|%\w+%|\$\{[^}]*\})\\`)
	envEscaped     = Pattern(`^"((?:[^"\\]|\\[nr"\\$])*)"`)

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	escapes  = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\\`, `\`, `\${`, escapedOpening, `\$`, "$")
)

// assignment is one variable of an envFile. Its value is not expanded yet.
type assignment struct{ name, value string }

// parseEnvFile returns the assignments in order, or the number of the first line that is none.
func parseEnvFile(text string) (assignments []assignment, badLine int) {
	text = lineEnds.Replace(text)
	for rest := text; rest != ""; {
		start := len(text) - len(rest)
		var found assignment
		if match := envAssignment().FindStringSubmatch(rest); match != nil {
			found.name = match[1]
			found.value, rest = cutEnvValue(rest[len(match[0]):])
		}
		var left string
		left, rest, _ = strings.Cut(rest, "\n")
		if left = strings.TrimSpace(left); left != "" && left[0] != '#' {
			return nil, 1 + strings.Count(text[:start], "\n")
		}
		if found.name != "" {
			assignments = append(assignments, found)
		}
	}
	return assignments, 0
}

// cutEnvValue splits what follows an equals sign into the value and the rest. It takes nothing where a quote stays open.
func cutEnvValue(text string) (value, rest string) {
	trimmed := strings.TrimLeft(text, " \t")
	if trimmed == "" || !strings.Contains("\"'`", trimmed[:1]) {
		line, _, _ := strings.Cut(text, "\n")
		return strings.TrimSpace(envComment().ReplaceAllString(line, "")), text[len(line):]
	}
	// Backslashes are escapes only if all of them can be, and the value is no Windows path such as C:\new.
	if !envWindowsPath().MatchString(trimmed) {
		if match := envEscaped().FindStringSubmatch(trimmed); match != nil {
			return escapes.Replace(match[1]), trimmed[len(match[0]):]
		}
	}
	value, rest, closed := strings.Cut(trimmed[1:], trimmed[:1])
	if !closed {
		return "", text
	} else if trimmed[0] != '"' {
		value = strings.ReplaceAll(value, opening, escapedOpening)
	}
	return value, rest
}

// readEnvFile adds the variables of the entry's envFile to values. Each may refer to those above it.
func (x *expander) readEnvFile(values map[string]expanded) {
	file := x.expandPath(x.entry.envFile)
	if x.untrusted.isSet() && (file.inProject || !filepath.IsAbs(file.text)) {
		x.needsTrust("config.env-file-in-project")
		return
	}
	path := x.locateEnvFile(x.absolute(file.text))
	text, err := userfile.Read(path, MaxFileSize)
	if err != nil {
		x.failEntry("config.env-file-unreadable", "cause", err)
		return
	}
	assignments, badLine := parseEnvFile(string(text))
	if badLine != 0 {
		x.fail(errorAt(path, badLine, "config.env-file-line"))
	}
	for _, a := range assignments {
		x.metProject = false
		value := fillIn(a.value, func(v Variable) string {
			if earlier, set := values[v.Name]; set && !v.Secret && (earlier.text != "" || !v.HasDefault) {
				x.metProject = x.metProject || earlier.inProject
				return earlier.text
			}
			return x.resolve(v)
		})
		values[a.name] = expanded{value, x.metProject}
	}
}

// locateEnvFile takes a file that a worktree lacks from the main checkout, since git usually ignores an envFile.
func (x *expander) locateEnvFile(path string) string {
	places := []string{path}
	if below, err := filepath.Rel(x.Project, path); err == nil && filepath.IsLocal(below) && x.MainCheckout != "" {
		places = append(places, filepath.Join(x.MainCheckout, below))
	}
	for _, place := range places {
		if x.Watch != nil {
			x.Watch(place)
		}
		if exists(place) {
			return place
		}
	}
	return path
}
