package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/redact"
)

// Expand works out what the entry would run in the given context. It does not ask whether the entry is approved.
func (e *Entry) Expand(context Context) (*Launch, error) {
	switch {
	case e.Err != nil:
		return nil, e.Err
	case e.Stub:
		return nil, errorAt(e.File, e.Line, "config.no-target")
	}
	x := &expander{Context: context, entry: e, untrusted: context.untrustedFor(e)}
	launch := &Launch{Transport: e.Transport, TryBoth: e.tryBoth, Protocol: e.protocol, untrusted: x.untrusted}
	if e.Transport == TransportStdio {
		x.local(launch)
	} else {
		x.remote(launch)
	}
	if x.err != nil {
		return nil, x.err
	}
	x.offerRoot(launch)
	launch.Secrets = x.secretsOf(launch)
	context.Masker.Add(launch.Secrets...)
	return launch, nil
}

func (x *expander) local(launch *Launch) {
	e := x.entry
	command := x.expandPath(e.Command)
	launch.Command = command.text
	var argsInProject []int
	for i, written := range e.Args {
		arg := x.expandPath(written)
		if launch.Args = append(launch.Args, arg.text); arg.inProject {
			argsInProject = append(argsInProject, i)
		}
	}
	if connectsToPool(launch.Command, launch.Args) {
		x.fail(ErrSelf)
	}
	var variablesInProject []string
	launch.Env, variablesInProject = x.environment()
	launch.Dir = x.workingDir(launch)
	launch.Sandbox = x.sandbox()

	relative := filepath.Base(launch.Command) != launch.Command && !filepath.IsAbs(launch.Command)
	switch {
	case launch.Command == "":
		x.failEntry("config.command-empty")
	case command.inProject || relative && x.untrusted.isSet() && launch.Dir == x.EmptyDir:
		x.needsTrust("config.command-in-project")
	case relative && e.Dialect == Mogick && e.cwd == "":
		launch.Command = filepath.Join(cmp.Or(x.SessionDir, launch.Dir), launch.Command)
	}
	x.keepOut(launch, argsInProject, variablesInProject)
	x.anchorData(launch)
}

func (x *expander) workingDir(launch *Launch) string {
	cwd := x.expandPath(x.entry.cwd)
	if x.untrusted.isSet() && (cwd.inProject || !filepath.IsAbs(cwd.text)) && !x.loadsNothingFromFolder(launch) {
		return x.EmptyDir
	}
	if x.entry.cwd == "" {
		return x.defaultDir()
	}
	dir := x.absolute(cwd.text)
	if !isDir(dir) {
		x.failEntry("config.bad-cwd", "dir", dir)
	}
	return dir
}

// defaultDir is the subfolder, or else the project's root. Without trust no folder is entered that poses as a git
// repository, whose settings run code.
func (x *expander) defaultDir() string {
	root := x.absolute("")
	if !inside(x.Subfolder, x.Project) {
		return root
	}
	for folder := x.Subfolder; x.untrusted.isSet() && len(folder) > len(root); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, "HEAD")) {
			return root
		}
	}
	return x.Subfolder
}

func (x *expander) sandbox() *Sandbox {
	written := x.entry.Sandbox
	if written == nil {
		return nil
	}
	expand := func(paths []string) (expanded []string) {
		for _, path := range paths {
			// A choice about one of Mogick's entries is written in the pool's own file, and so has variables.
			if rest, ok := cutHome(path); ok {
				path = "${userHome}" + rest
			}
			expanded = append(expanded, x.absolute(fillIn(path, x.resolve)))
		}
		return expanded
	}
	return &Sandbox{Read: expand(written.Read), Write: expand(written.Write), Network: written.Network}
}

func (x *expander) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cmp.Or(x.Project, x.Home), path)
}

// environment returns the entry's own variables, and the names of those that lead into an untrusted project.
func (x *expander) environment() (env, inProject []string) {
	values := map[string]expanded{}
	if x.entry.envFile != "" {
		x.readEnvFile(values)
	}
	for _, name := range slices.Sorted(maps.Keys(x.entry.env)) {
		values[name] = x.expandPath(x.entry.env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if env = append(env, name+"="+values[name].text); values[name].inProject {
			inProject = append(inProject, name)
		}
	}
	return env, inProject
}

func validURL(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

func (x *expander) remote(launch *Launch) {
	e := x.entry
	if launch.URL = x.expand(e.URL); !validURL(launch.URL) {
		x.failEntry("config.url-expands-badly")
	} else if poolAddress().MatchString(launch.URL) {
		x.fail(ErrSelf)
	}
	launch.Headers = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.headers)) {
		value := strings.TrimSpace(x.expand(e.headers[name]))
		if strings.ContainsAny(value, "\r\n") {
			x.failEntry("config.header-line-break", "name", name)
		}
		launch.Headers[name] = value
	}
	if e.oauth == nil {
		return
	}
	oauth := *e.oauth
	for _, text := range []*string{&oauth.ClientID, &oauth.Issuer, &oauth.Resource, &oauth.Host, &oauth.CallbackURL} {
		*text = x.expand(*text)
	}
	oauth.ClientSecret, oauth.PrivateKey = x.signInSecret(oauth.ClientSecretEnv), x.signInSecret(oauth.PrivateKeyEnv)
	launch.OAuth = &oauth
}

// signInSecret returns the value of a variable, if one is named. Only signing in needs it, so it may be unset here.
func (x *expander) signInSecret(name string) string {
	if name == "" {
		return ""
	}
	own, _ := x.environment()
	value := environ.Get(slices.Concat(x.Env, own), name)
	x.secrets = append(x.secrets, value)
	return value
}

// offerRoot withholds the project from a server that was given folders: the filesystem server would drop those for it.
func (x *expander) offerRoot(launch *Launch) {
	roots := x.entry.roots
	if roots != nil && !*roots {
		return
	}
	root := x.Project
	if root != "" && roots == nil {
		root = x.defaultDir()
	}
	launch.rootRule = fmt.Sprint(roots != nil, root)
	namesFolder := func(arg string) bool {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if rest, ok := cutHome(arg); ok {
			arg = x.Home + rest
		} else if arg != "" && !filepath.IsAbs(arg) {
			arg = filepath.Join(launch.Dir, arg)
		}
		return isDir(arg)
	}
	if roots != nil || !slices.ContainsFunc(launch.Args, namesFolder) {
		launch.Root = root
	}
}

// secretsOf counts the inherited environment too: a server can print that as easily as its own.
func (x *expander) secretsOf(launch *Launch) []string {
	secrets := append(x.secrets, redact.Find("", launch.URL)...)
	for i, arg := range launch.Args {
		secrets = append(secrets, redact.Find(flagBefore(launch.Args, i), arg)...)
	}
	for name, value := range launch.Headers {
		if name == x.entry.bearerHeader {
			name = "bearer"
		}
		secrets = append(secrets, redact.Find(name, value)...)
	}
	if launch.Transport == TransportStdio {
		for _, pair := range slices.Concat(x.Env, launch.Env) {
			name, value, _ := strings.Cut(pair, "=")
			secrets = append(secrets, redact.Find(name, value)...)
		}
	}
	for _, value := range secrets {
		if plain, err := url.QueryUnescape(value); err == nil {
			secrets = append(secrets, plain)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}
