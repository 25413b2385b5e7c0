package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

var (
	// ErrNoSecret is what Context.Secret returns for an id that has no value.
	ErrNoSecret = errors.New("no such secret")
	// ErrSelf means that an entry would connect the pool to itself.
	ErrSelf = message.Error("config.self")
	// ErrNeedsTrust means that a global or host entry would load something from a project that is not trusted.
	ErrNeedsTrust = message.Error("config.needs-trust")
)

// MissingSecretError means that the keychain has no value for ${secret:ID} or ${input:ID}.
type MissingSecretError struct{ ID string }

func (e *MissingSecretError) Error() string { return e.Words().String() }

// Words names the secret.
func (e *MissingSecretError) Words() message.Message {
	return message.New("config.secret-not-set", "id", e.ID)
}

// UnsetVariableError means that a variable has neither a value nor a default.
type UnsetVariableError struct{ Name string }

func (e *UnsetVariableError) Error() string { return e.Words().String() }

// Words names the variable.
func (e *UnsetVariableError) Words() message.Message {
	return message.New("config.variable-not-set", "name", e.Name)
}

// Context is all that an entry's meaning depends on, besides the entry.
type Context struct {
	// Project is empty where there is none.
	Project string
	Trusted bool
	// MainCheckout is the project's twin outside its git worktree, where an envFile that git ignores is found.
	MainCheckout string
	// SessionDir is where the session was started. EmptyDir is where global and host servers start without trust.
	SessionDir, Home, EmptyDir string
	// Subfolder is where a server without a cwd starts, if that is below the project's root.
	Subfolder string
	// Env is the Login environment with the session's laid over it.
	Env, Login []string
	// Secret looks an id up in the keychain.
	Secret func(file, server, id string) (string, error)
	// Watch, if set, hears of each file that is about to be read, so that a change to it can be noticed.
	Watch func(path string)
	// Masker, if set, learns the secrets of each launch.
	Masker *redact.Masker

	// leftProject is the Project before Anywhere.
	leftProject string
}

// Anywhere returns the context of a server that belongs to no project. It still takes nothing from an untrusted one.
func (c Context) Anywhere() Context {
	c.Project, c.Subfolder, c.leftProject, c.SessionDir = "", "", c.Project, c.Home
	return c
}

// Launch is an entry with all variables resolved: what to run, or where to connect.
type Launch struct {
	Transport string
	// TryBoth marks a bare URL: Streamable HTTP first, then SSE.
	TryBoth bool

	Command string
	Args    []string
	// Env holds the entry's own variables as KEY=VALUE.
	Env []string
	Dir string
	// Sandbox is nil for a server that is not confined. Its paths are absolute.
	Sandbox *Sandbox `json:",omitempty"`

	URL     string
	Headers map[string]string
	OAuth   *OAuth

	// Protocol is the revision to insist on.
	Protocol string
	// Root is the folder to offer as the server's root, if any.
	Root string
	// Secrets are the values to mask in whatever the server says.
	Secrets []string

	// rootRule stands for Root in the fingerprint. Root itself flips when a server creates the folder that one of its
	// arguments names, and that must not restart it.
	rootRule string
	// untrusted is what Inherit keeps out, except from dataVariables.
	untrusted     untrusted
	dataVariables []string
}

// Fingerprint is equal for two launches exactly where one process can serve both.
func (l *Launch) Fingerprint() string {
	same := *l
	same.Secrets, same.Root = nil, l.rootRule
	text, _ := json.Marshal(same)
	return digest(text)
}

func digest(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }
