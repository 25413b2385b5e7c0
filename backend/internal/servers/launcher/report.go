package launcher

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
)

// report is what a launcher would start for one line. It never changes once it is kept.
type report struct {
	Key string `json:"key"`
	// Command is empty where the launcher has to stay. Program is the file that it led to.
	Command string `json:"command,omitempty"`
	Program string `json:"program,omitempty"`
	// Script goes before the server's arguments, where Command is its interpreter.
	Script []string `json:"script,omitempty"`
	// Set, Unset and PathPrefix turn the launcher's environment into the server's.
	Set        []string `json:"set,omitempty"`
	Unset      []string `json:"unset,omitempty"`
	PathPrefix string   `json:"pathPrefix,omitempty"`

	Version string `json:"version,omitempty"`
	// Manifest is the file with the version, where the launcher replaces a package in place.
	Manifest string `json:"manifest,omitempty"`
	// Local says that the user installed the package, so that no registry has a say in its version.
	Local bool `json:"local,omitempty"`

	// Watched are files that the launcher has named. Basis sums up these and all else that the report rests on.
	Watched []string `json:"watched,omitempty"`
	Basis   string   `json:"basis"`
}

// holds reports whether the launcher would still say the same, its registry aside.
func (r *report) holds(l *line) bool { return r.Basis == r.basis(l) }

func (r *report) basis(l *line) string {
	files := slices.Concat([]string{l.program, r.Program, r.Manifest}, r.Watched, l.tool.settings(l), l.tool.localInstalls(l))
	overwritten := environ.Only(l.spec.Env, names(r.Set)...)
	slices.Sort(overwritten)
	return state.Digest(append(overwritten, stamps(files))...)
}

func (r *report) versionNow() string {
	if version := readManifest(r.Manifest).Version; version != "" {
		return version
	}
	return r.Version
}

// shellVariables differ with any shell on the way, and are no doing of the launcher's.
var shellVariables = []string{"_", "SHLVL", "PWD", "OLDPWD"}

// noteEnvironment records how the launcher changed what it was given.
func (r *report) noteEnvironment(given, passed []string) {
	given, passed = environ.Without(given, shellVariables...), environ.Without(passed, shellVariables...)
	if prefix, extended := strings.CutSuffix(environ.Get(passed, "PATH"), environ.Get(given, "PATH")); extended {
		r.PathPrefix, given, passed = prefix, environ.Without(given, "PATH"), environ.Without(passed, "PATH")
	}
	for _, variable := range passed {
		_, value, _ := strings.Cut(variable, "=")
		name := environ.Name(variable)
		if name != "" && (len(environ.Only(given, name)) == 0 || environ.Get(given, name) != value) {
			r.Set = append(r.Set, variable)
		}
	}
	slices.Sort(r.Set)
	r.Unset = names(environ.Without(given, names(passed)...))
}

func (r *report) environment(given []string) []string {
	env := slices.Concat(environ.Without(given, slices.Concat(r.Unset, names(r.Set))...), r.Set)
	if r.PathPrefix != "" {
		env = append(environ.Without(env, "PATH"), "PATH="+r.PathPrefix+environ.Get(given, "PATH"))
	}
	return env
}

// locate finds the command as the launcher would have.
func (r *report) locate(l *line, command string) {
	if program, err := proctree.LookPath(command, l.spec.Dir, r.environment(l.spec.Env)); err == nil && runsWithoutShell(program) {
		r.Command, r.Program = command, program
	}
}

func (r *report) apply(l *line) (direct proctree.Spec, ok bool) {
	direct = l.spec
	direct.Command, direct.Args, direct.Env = r.Command, slices.Concat(r.Script, l.args), r.environment(l.spec.Env)
	return direct, r.Command != ""
}

// runsWithoutShell is false for a script with no #! line, which only a shell would run.
func runsWithoutShell(program string) bool {
	if info, err := os.Stat(program); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 128))
	return runtime.GOOS == "windows" || bytes.HasPrefix(head, []byte("#!")) || bytes.IndexByte(head, 0) >= 0
}

type manifest struct{ Name, Version string }

func readManifest(path string) (m manifest) {
	text, _ := userfile.Read(path, maxLine) // a confined server may have put a pipe there
	_ = json.Unmarshal(text, &m)
	return m
}

func names(env []string) (all []string) {
	for _, variable := range env {
		if name := environ.Name(variable); name != "" {
			all = append(all, name)
		}
	}
	return all
}

// stamps leaves out a file that does not exist, so that folders without any of the files have equal stamps.
func stamps(files []string) string {
	var all strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintf(&all, "%s %d %d;", file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return all.String()
}

func hasFolder(path, name string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), name)
}
