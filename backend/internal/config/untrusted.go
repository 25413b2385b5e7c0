package config

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpool/backend/internal/config/known"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// This file keeps an untrusted project's files away from global and host servers. A path can reach such a server by its
// command, arguments, variables, envFile or working folder, or by what it inherits from the agent.

// whereabouts are the variables that say where an agent was started, or that list folders to search. A server does
// without the project's part of those. Without any other variable it might act for another account, so it waits for trust.
var whereabouts = []string{
	"_", "PWD", "OLDPWD", "INIT_CWD", "DIRENV_*", "MISE_*", "__MISE_*", "npm_*", "NPM_CONFIG_LOCAL_PREFIX", "VSCODE_*", "HISTFILE",
	"VIRTUAL_ENV*", "CONDA_*", "GEM_HOME", "GOBIN", "WORKSPACE_FOLDER_PATHS",
	"PATH", "MANPATH", "NODE_PATH", "PYTHONPATH", "GOPATH", "GEM_PATH", "CLASSPATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH",
}

// untrusted is the folders whose files a server must not load. Its zero value is none.
type untrusted struct {
	folders []string
	home    string
	// own holds the paths that the login environment has. Like a path in a global file, they are the user's own choice.
	own map[string]bool
}

// untrustedFor returns what an entry must keep out of. A project's own entry needs approval to run at all.
func (c Context) untrustedFor(e *Entry) untrusted {
	project := cmp.Or(c.Project, c.leftProject)
	if project == "" || c.Trusted || e.Source == SourceProject || e.Source == SourcePrivate {
		return untrusted{}
	}
	u := untrusted{folders: []string{project}, home: c.Home, own: map[string]bool{}}
	for _, variable := range c.Login {
		_, value, _ := strings.Cut(variable, "=")
		for _, path := range filepath.SplitList(value) {
			u.own[foldPath(path)] = true
		}
	}
	if c.MainCheckout != "" && c.MainCheckout != project {
		u.folders = append(u.folders, c.MainCheckout)
	}
	// A repository can make a project of any of its folders, by a config file there.
	for folder := project; folder != filepath.Dir(folder) && !inside(c.Home, folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, ".git")) {
			u.folders[0] = folder
			break
		}
	}
	return u
}

func (u untrusted) isSet() bool { return u.folders != nil }

// mentionedIn reports whether text is a path in the folders or holds one, as --require=PATH, a list or a script does.
func (u untrusted) mentionedIn(text string) bool {
	if !u.isSet() || !strings.ContainsAny(text, `/\`) {
		return false
	}
	others := slices.DeleteFunc(strings.Split(text, string(os.PathListSeparator)), func(path string) bool { return u.own[foldPath(path)] })
	text = strings.Join(others, string(os.PathListSeparator))
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n=,;'\"", r) || r == os.PathListSeparator })
	if slices.ContainsFunc(slices.Compact(append(words, text)), u.holds) {
		return true
	}
	// The words miss a folder with a space in its name, and a path that follows a flag or a URL's scheme directly.
	text = strings.ReplaceAll(foldPath(text), "%20", " ")
	return slices.ContainsFunc(u.folders, func(folder string) bool {
		if inside(u.home, folder) {
			return false
		}
		return slices.ContainsFunc(strings.Split(text, foldPath(folder))[1:], func(after string) bool {
			return after == "" || strings.ContainsAny(after[:1], "/ \t\n,;:'\"")
		})
	})
}

// holds reports whether an absolute path passes through the folders, under any name that links give them.
func (u untrusted) holds(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	for step := filepath.Clean(path); step != filepath.Dir(step); step = filepath.Dir(step) {
		if _, err := os.Readlink(step); err == nil {
			if resolved := realPath(step); resolved != "" && u.contains(resolved+filepath.Clean(path)[len(step):]) {
				return true
			}
		}
	}
	return u.contains(filepath.Clean(path))
}

// contains leaves the home folder out of a project that lies above it.
func (u untrusted) contains(path string) bool {
	return slices.ContainsFunc(u.folders, func(folder string) bool {
		return inside(path, folder) && (!inside(u.home, folder) || !inside(path, u.home))
	})
}

// foldPath ignores case on every system, since a disk of any of them may.
func foldPath(path string) string { return strings.ToLower(filepath.ToSlash(path)) }

func inside(path, folder string) bool {
	return folder != "" && strings.HasPrefix(foldPath(path)+"/", foldPath(folder)+"/")
}

// Inherit returns the variables that the server may inherit from env: none that leads into an untrusted project, unless
// it only names data. A list of folders keeps its other folders.
func (l *Launch) Inherit(env []string) []string {
	if !l.untrusted.isSet() {
		return env
	}
	var kept []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if !l.untrusted.mentionedIn(value) || slices.Contains(l.dataVariables, name) {
			kept = append(kept, variable)
		} else if strings.HasSuffix(environ.Name(name), "PATH") {
			if others := slices.DeleteFunc(filepath.SplitList(value), l.untrusted.mentionedIn); len(others) > 0 {
				kept = append(kept, name+"="+strings.Join(others, string(os.PathListSeparator)))
			}
		}
	}
	return kept
}

// WithoutProject returns env as a global server would inherit it from an agent in dir, were that not trusted.
func WithoutProject(env []string, dir string, dirs state.Dirs) []string {
	project, _ := FindProject(dir, dirs)
	launch := Launch{untrusted: Context{Project: project, Home: dirs.User}.untrustedFor(&Entry{Source: SourceGlobal})}
	return launch.Inherit(env)
}

// keepOut holds a local server back if it would load something from the untrusted project. Args and variables say which
// of the entry's own values lead there.
func (x *expander) keepOut(launch *Launch, args []int, variables []string) {
	if !x.untrusted.isSet() {
		return
	}
	server, isKnown := known.Find(launch.Command, launch.Args, "")
	for _, i := range args {
		if !isKnown || !server.ArgumentIsData(i) {
			x.needsTrust("config.argument-in-project", "number", i+1)
		}
	}
	if filepath.Base(launch.Command) == launch.Command && x.foundInProject(launch) {
		x.needsTrust("config.command-in-project")
	}
	for _, variable := range environ.Without(x.Env, slices.Concat(whereabouts, launch.Env)...) {
		name, value, _ := strings.Cut(variable, "=")
		namesFolder := x.untrusted.holds(value) && (realPath(value) == cmp.Or(x.Project, x.leftProject) || slices.Contains(x.untrusted.folders, realPath(value)))
		// An agent may also say where it works in JSON.
		value = strings.ReplaceAll(value, string(Encode(cmp.Or(x.Project, x.leftProject))), "")
		if (!isKnown || server.Reads(name)) && !namesFolder && x.untrusted.mentionedIn(value) {
			variables = append(variables, name)
		}
	}
	for _, name := range variables {
		if isKnown && server.VariableIsData(name) {
			launch.dataVariables = append(launch.dataVariables, name)
		} else {
			x.needsTrust("config.variable-in-project", "name", name)
		}
	}
}

// loadsNothingFromFolder reports whether a server may start in an untrusted project, as nothing there can become its code.
// Windows looks for programs in the working folder, and so does a search list with a relative entry. A version manager's
// shim obeys a file there, and a folder below a checkout's top can pose as a repository, whose settings run code.
func (x *expander) loadsNothingFromFolder(launch *Launch) bool {
	server, isKnown := known.Find(launch.Command, launch.Args, "")
	return isKnown && server.FolderIsData() && runtime.GOOS != "windows" && x.Project != "" &&
		exists(filepath.Join(x.Project, ".git")) && !isShim(launch.Command, slices.Concat(x.Env, launch.Env)) &&
		!slices.ContainsFunc(slices.Concat(x.Env, launch.Env), func(variable string) bool {
			name, value, _ := strings.Cut(variable, "=")
			searched := slices.Contains([]string{"PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH"}, name)
			return searched && slices.ContainsFunc(filepath.SplitList(value), func(folder string) bool { return !filepath.IsAbs(folder) })
		})
}

func isShim(command string, env []string) bool {
	program, _ := proctree.LookPath(command, "", environ.Merge(nil, nil, env))
	return filepath.Base(filepath.Dir(program)) == "shims"
}

// anchorData makes the relative folders that a server takes as data mean what they would in the project.
func (x *expander) anchorData(launch *Launch) {
	server, isKnown := known.Find(launch.Command, launch.Args, "")
	for i, arg := range launch.Args {
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(x.defaultDir(), arg)
		}
		if isKnown && launch.Dir == x.EmptyDir && x.entry.cwd == "" && server.ArgumentIsData(i) && isDir(arg) {
			launch.Args[i] = filepath.Clean(arg)
		}
	}
}

// foundInProject reports whether the agent itself would have taken a bare command from the project. Passing that one
// over would run another program of its name.
func (x *expander) foundInProject(launch *Launch) bool {
	if environ.Get(launch.Env, "PATH") != "" {
		return false
	}
	endings := append([]string{""}, filepath.SplitList(environ.Get(x.Env, "PATHEXT"))...)
	for _, folder := range filepath.SplitList(environ.Get(x.Env, "PATH")) {
		if !filepath.IsAbs(folder) && launch.Dir == x.EmptyDir {
			folder = x.absolute(folder)
		}
		if slices.ContainsFunc(endings, func(ending string) bool { return exists(filepath.Join(folder, launch.Command+ending)) }) {
			return x.untrusted.mentionedIn(folder)
		}
	}
	return false
}

func (x *expander) needsTrust(id string, args ...any) {
	x.fail(message.Error("config.held-back", "what", message.New(id, args...), "cause", ErrNeedsTrust))
}
