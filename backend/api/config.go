package api

import (
	"encoding/json"

	"mcpool/backend/message"
)

// Routes that read and edit config files.
const (
	Add    Call[AddRequest, AddResult]       = "config/add"
	Remove Call[RemoveRequest, RemoveResult] = "config/remove"
	// Restore undoes a Remove.
	Restore Call[RestoreRequest, None] = "config/restore"
	// Inspect answers with an entry as written and those that it hides, secrets masked.
	Inspect Call[ServerRef, Inspection] = "config/inspect"
	// Set stores the user's own choices about a server, in the pool's own file.
	Set Call[SetRequest, SetResult] = "config/set"
	// ParseSnippet reads pasted JSON, a command line or a URL.
	ParseSnippet Call[SnippetRequest, []Draft] = "config/snippet"
	// SetSettings writes the values that differ to config.toml.
	SetSettings Call[Settings, Settings] = "settings/set"
)

// Settings is the [mcp] part of config.toml.
type Settings struct {
	SessionIdleTTLSecs   int  `json:"sessionIdleTtlSecs"`
	ProjectIdleTTLSecs   int  `json:"projectIdleTtlSecs"`
	MaxProjects          int  `json:"maxProjects"`
	WithholdChangedTools bool `json:"withholdChangedTools"`
	// KeepPayloads is switched by its own route, and never stored.
	KeepPayloads bool `json:"keepPayloads"`
}

// SecretPolicy says what an edit does with a literal credential in an entry.
type SecretPolicy string

// The policies for literal credentials. With none, one bound for a project's file is a CodeLiteralSecret error.
// SecretsToKeychain also moves those that the file holds already.
const (
	SecretsToKeychain SecretPolicy = "keychain"
	SecretsLiteral    SecretPolicy = "literal"
)

// AddRequest adds an entry, or replaces the one of that name in the file that holds it.
type AddRequest struct {
	Origin
	Name string `json:"name"`
	// Global means the global file that has the name; else JeikCode's if the entry suits it; else the pool's own.
	Global bool `json:"global,omitempty"`
	// Own, with Global, means the pool's own file.
	Own bool `json:"own,omitempty"`
	// Private keeps the entry in the pool's own file, for this project and its worktrees.
	Private bool `json:"private,omitempty"`
	// File names the file outright. In the pool's own, Private says which part is meant.
	File string `json:"file,omitempty"`
	// Digest, from Inspect, makes it a CodeConflict if the entry has changed or gone since.
	Digest string `json:"digest,omitempty"`
	// Entry is in the common dialect. A value still masked as Inspect gave it keeps what the file has.
	Entry   json.RawMessage `json:"entry"`
	Secrets SecretPolicy    `json:"secrets,omitempty"`
}

// AddResult says what Add did.
type AddResult struct {
	File string `json:"file"`
	// Replaced is the masked command line or URL of the entry that was there.
	Replaced string `json:"replaced,omitempty"`
	// Dropped names the keys that it had and the new one lacks, variables and headers as in env.NAME.
	Dropped []string `json:"dropped,omitempty"`
	// Stored lists the ids of the secrets that went to the keychain.
	Stored []string `json:"stored,omitempty"`
	// Keychain says where they are kept.
	Keychain *Keychain         `json:"keychain,omitempty"`
	Hints    []message.Message `json:"hints,omitempty" ts_type:"string[]"`
}

// RemoveRequest removes an entry from the highest of the project's files, or of the global ones, that has it.
// Own, Private and File narrow that as in an AddRequest.
type RemoveRequest struct {
	Origin
	Name    string `json:"name"`
	Global  bool   `json:"global,omitempty"`
	Own     bool   `json:"own,omitempty"`
	Private bool   `json:"private,omitempty"`
	File    string `json:"file,omitempty"`
}

// RemoveResult says what Remove did.
type RemoveResult struct {
	File string `json:"file"`
	Undo string `json:"undo"`
}

// RestoreRequest carries the Undo of a RemoveResult.
type RestoreRequest struct {
	Undo string `json:"undo"`
}

// Inspection is an entry and the lower ones of its name.
type Inspection struct {
	Entry  WrittenEntry   `json:"entry"`
	Hidden []WrittenEntry `json:"hidden"`
	// Choices are the user's own, which override the entry.
	Choices map[string]json.RawMessage `json:"choices"`
}

// SetRequest changes the user's choices about a server. With none, it only asks for them.
type SetRequest struct {
	ServerRef
	// Choices holds keys such as "scope", with values as in an entry. A null takes a choice back.
	Choices map[string]json.RawMessage `json:"choices,omitempty"`
}

// SetResult is all the user's choices about the server, and the file that holds them.
type SetResult struct {
	File    string                     `json:"file"`
	Choices map[string]json.RawMessage `json:"choices"`
}

// WrittenEntry is an entry and its place.
type WrittenEntry struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is the entry's JSON, indented, in its file's dialect.
	Text string `json:"text"`
	// Common is the same entry in the common dialect, as Add takes it.
	Common json.RawMessage `json:"common"`
	// Digest changes with the entry.
	Digest string `json:"digest"`
	// Literal names the credentials that are written in the file.
	Literal []string `json:"literal,omitempty"`
}

// SnippetRequest is what the user pasted.
type SnippetRequest struct {
	Text string `json:"text"`
}

// Draft is an entry that is not saved yet.
type Draft struct {
	Name  string            `json:"name"`
	Entry json.RawMessage   `json:"entry"`
	Hints []message.Message `json:"hints,omitempty" ts_type:"string[]"`
}
