// Package config reads MCP config files, in the common and the Mogick dialect, and works out what an entry would run.
package config

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// The values of an Entry's Source, Scope, Transport and Startup.
const (
	SourceHost    = "host"
	SourcePrivate = "private"
	SourceProject = "project"
	SourceGlobal  = "global"

	ScopeProject = "project"
	ScopeSession = "session"

	TransportStdio = "stdio"
	TransportHTTP  = "http"
	TransportSSE   = "sse"

	StartupEager = "eager"
	StartupLazy  = "lazy"
)

// The default and the highest number of calls that one instance is given at once.
const (
	DefaultLimit = 8
	MaxLimit     = 64
)

// Dialect is the set of rules by which a file is read.
type Dialect int

// The dialects. Only Common has variables.
const (
	Common Dialect = iota
	Mogick
	ACP
)

// Entry is one server as a file or a host defines it. It never changes once parsed.
type Entry struct {
	Name, Source, File string
	Line               int
	Dialect            Dialect
	// KeyPath leads from the top of the file to the entry.
	KeyPath []string
	// JSON is the entry as written, less comments and spacing. It may hold credentials.
	JSON json.RawMessage
	// Choices is the object of the user's choices that were read over JSON, if any. The fields below include them.
	Choices json.RawMessage
	// Ignored names the keys that the pool does not act on, although another program might.
	Ignored []string

	Enabled bool
	// Stub marks an entry that defines no server and only says whether the lower one of its name is on.
	Stub             bool
	Scope, Transport string
	// ScopeSet says that Scope was written or chosen, and is not just the default.
	ScopeSet bool
	// AcrossProjects is nil where nobody has said whether all projects may share one process.
	AcrossProjects *bool
	// Agents lists the ids of the agents that may use the server. Nil means all, and empty means none.
	Agents []string
	// Sandbox is nil for a server that is not confined. Its paths are as written.
	Sandbox *Sandbox
	// Startup is empty where the entry leaves it to the scope.
	Startup string
	Limit   int
	// Timeout bounds a call without progress, and StartTimeout the start. Zero means the default.
	Timeout, StartTimeout time.Duration
	// Err says why the entry cannot run. Its other fields then hold what could be read.
	Err error

	// Command, Args and URL are as written: Expand resolves their variables.
	Command string
	Args    []string
	URL     string

	secretFile   string
	env, headers map[string]string
	cwd, envFile string
	// bearerHeader holds a credential, whatever its name.
	bearerHeader string
	tryBoth      bool
	oauth        *OAuth
	protocol     string
	roots        *bool

	// Every status asks for the target and every reload for the digest, and the literals, so each is worked out once.
	target, digest *cached[string]
	literals       *cached[[]string]
}

type cached[T any] struct {
	once  sync.Once
	value T
}

func (c *cached[T]) get(compute func() T) T {
	if c == nil {
		return compute()
	}
	c.once.Do(func() { c.value = compute() })
	return c.value
}

// OAuth is an entry's wishes for signing in. All of it is optional.
type OAuth struct {
	Provider, ClientID, ClientSecretEnv string
	// ClientSecret is the value of the variable that ClientSecretEnv names. It is no part of a fingerprint.
	ClientSecret           string `json:"-"`
	Issuer, Resource, Host string
	Scopes                 []string
	// CallbackURL is where on this machine the browser returns. AssumePKCE vouches for an issuer that is silent on it.
	CallbackURL string
	AssumePKCE  bool
	// ClientCredentials signs in as the client itself, with its secret or with the key that PrivateKeyEnv names.
	ClientCredentials bool
	PrivateKeyEnv     string
	PrivateKey        string `json:"-"`
}

// SecretFile is the name under which the keychain holds the entry's secrets. It tells two projects' private servers apart.
func (e *Entry) SecretFile() string { return e.secretFile }

// Equal reports whether two entries are written alike, in the same place, with the same choices.
func (e *Entry) Equal(other *Entry) bool {
	return e == other || e.Name == other.Name && e.secretFile == other.secretFile && e.Line == other.Line &&
		bytes.Equal(e.JSON, other.JSON) && bytes.Equal(e.Choices, other.Choices) && (e.Err == nil) == (other.Err == nil)
}

// Failed returns a copy of the entry that cannot run.
func (e *Entry) Failed(err error) *Entry {
	failed := *e
	failed.Err = err
	return &failed
}

// NamesFolder reports whether the entry asks for a working folder or for roots, so that the folder matters to it.
func (e *Entry) NamesFolder() bool { return e.cwd != "" || e.InsistsOnRoot() }

// InsistsOnRoot reports whether the server is to have a root even where its agent offers none.
func (e *Entry) InsistsOnRoot() bool { return e.roots != nil && *e.roots }

// Among reports whether a list names the entry, or the file that holds it by the end of its path, as ".mcp.json" does.
func (e *Entry) Among(namesAndFiles []string) bool {
	return slices.ContainsFunc(namesAndFiles, func(item string) bool {
		file := "/" + strings.TrimPrefix(filepath.ToSlash(item), "/")
		return item == e.Name || strings.HasSuffix(item, ".json") && strings.HasSuffix("/"+filepath.ToSlash(e.File), file)
	})
}
