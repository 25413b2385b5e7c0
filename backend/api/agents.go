package api

import "mcpool/backend/message"

// Routes about the coding agents on this machine. Those that write take a Confirmation.
const (
	ListAgents Call[Origin, []Agent]           = "agents"
	Import     Call[ImportRequest, ImportPlan] = "agents/import"
	// UndoImport removes what the latest import added, but for entries that were edited since.
	UndoImport Call[UndoImportRequest, ImportPlan] = "agents/import/undo"
	Wire       Call[WireRequest, WirePlan]         = "agents/wire"
	Unwire     Call[UnwireRequest, WirePlan]       = "agents/unwire"
	// WireMany and UnwireMany take the request's Agents, or with none all that are found or wired.
	WireMany   Call[WireRequest, AgentsPlan]   = "agents/wire-many"
	UnwireMany Call[UnwireRequest, AgentsPlan] = "agents/unwire-many"
	// Adopt imports from every agent found, for all the projects that they know, and wires them.
	Adopt Call[AdoptRequest, AgentsPlan] = "agents/adopt"
	// Leave gives each wired agent its servers as they are now. The caller then quits the pool.
	Leave   Call[UnwireRequest, AgentsPlan] = "agents/leave"
	GetGrid Call[Origin, Grid]              = "agents/grid"
	Grant   Call[GrantRequest, GridRow]     = "agents/grant"
	Revoke  Call[GrantRequest, GridRow]     = "agents/revoke"
)

// Agent is one coding agent that the pool knows how to wire.
type Agent struct {
	// ID is what commands take, such as "claude-code".
	ID    string `json:"id"`
	Name  string `json:"name"`
	Found bool   `json:"found"`
	// File is the agent's user config, whether or not it exists.
	File  string `json:"file"`
	Wired bool   `json:"wired"`
	// Merged is how it was wired.
	Merged bool `json:"merged"`
	// Pooled and Direct name the agent's servers: those that it gets from the pool, and those that it runs itself.
	Pooled []string `json:"pooled"`
	Direct []string `json:"direct"`
	// Findings holds what is wrong with its files or its wiring.
	Findings      []Finding `json:"findings"`
	LastConnected int64     `json:"lastConnected"`
}

// Confirmation ties a write to its preview.
type Confirmation struct {
	// DryRun answers with the plan and writes nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// Digest is that of the preview. Where it is set, a file that has changed since is a CodeConflict error.
	Digest string `json:"digest,omitempty"`
}

// ImportRequest brings agents' servers into the pool: those of their user configs, for all the projects that they know.
type ImportRequest struct {
	Origin
	Confirmation
	// Agent is an ID. Empty means all.
	Agent string `json:"agent,omitempty"`
	// Skip lists the Names, as previewed, of servers to leave out.
	Skip []string `json:"skip,omitempty"`
	// Secrets says where literal credentials go. With none they stay literal in the pool's own file.
	Secrets SecretPolicy `json:"secrets,omitempty"`
	// ProjectFiles also imports from the agents' files in the origin's project, which a team may share.
	ProjectFiles bool `json:"projectFiles,omitempty"`
	// IsolateBrowsers takes the suggestion for browser servers: session scope, a limit of 1 and an own profile.
	IsolateBrowsers bool `json:"isolateBrowsers,omitempty"`
}

// UndoImportRequest takes back the latest import.
type UndoImportRequest struct {
	Confirmation
}

// ImportPlan is what an import, or its undoing, would do or has done.
type ImportPlan struct {
	Servers []ImportedServer `json:"servers"`
	// Problems lists the files that could not be read. They are left out.
	Problems []Problem `json:"problems"`
	Digest   string    `json:"digest"`
}

// ImportAction is what becomes of one server.
type ImportAction string

// The actions of an import.
const (
	ImportAdd     ImportAction = "add"
	ImportPresent ImportAction = "present" // the pool has it already
	ImportSkip    ImportAction = "skip"    // Notes say why
	ImportRemove  ImportAction = "remove"  // by UndoImport
)

// ImportedServer is one server, however many agents have it.
type ImportedServer struct {
	// Name is its name in the pool, which differs from the agents' where another server has that one.
	Name   string       `json:"name"`
	Action ImportAction `json:"action"`
	// File is the pool's config file for it.
	File   string `json:"file"`
	Global bool   `json:"global"`
	// Project is set for a server that is private to one.
	Project string `json:"project,omitempty"`
	// Target is the command line or URL, with secrets masked.
	Target string `json:"target"`
	// Agents holds the names of those that have it.
	Agents []string `json:"agents"`
	// Secrets names the variables, headers and arguments that hold a literal credential.
	Secrets []string `json:"secrets"`
	Browser bool     `json:"browser"`
	// NeedsTrust says that it is left out until the user trusts its project.
	NeedsTrust bool `json:"needsTrust"`
	// Notes name what was renamed, and what could not be carried over.
	Notes []message.Message `json:"notes" ts_type:"string[]"`
}

// WireRequest points an agent at the pool.
type WireRequest struct {
	Origin
	Confirmation
	Agent  string   `json:"agent"`
	Agents []string `json:"agents,omitempty"`
	// Merged leaves it to the pool's entry to serve each server for which the agent has no rule of its own.
	Merged bool `json:"merged,omitempty"`
	// ProjectFiles allows editing the agent's files in the project, which a team may share.
	ProjectFiles bool `json:"projectFiles,omitempty"`
	// Executable is the absolute path by which the caller knows mcpool. Empty means the daemon's.
	Executable string `json:"executable,omitempty"`
}

// UnwireRequest gives an agent its servers back, as the pool has them now.
type UnwireRequest struct {
	Origin
	Confirmation
	Agent  string   `json:"agent"`
	Agents []string `json:"agents,omitempty"`
}

// WirePlan is what wiring or unwiring would do or has done. It has no Files where there is nothing to do.
type WirePlan struct {
	Agent    string            `json:"agent"`
	Name     string            `json:"name"`
	Files    []FilePlan        `json:"files"`
	Warnings []message.Message `json:"warnings" ts_type:"string[]"`
	Digest   string            `json:"digest"`
	// Gains and Loses are the servers that the agent can use only afterwards, and only before.
	Gains []ServerIn `json:"gains"`
	Loses []ServerIn `json:"loses"`
}

// FilePlan is the changes to one of an agent's files.
type FilePlan struct {
	File string `json:"file"`
	// Backup is where the file is kept as it was before wiring.
	Backup  string        `json:"backup,omitempty"`
	Changes []EntryChange `json:"changes"`
}

// EntryChange is one entry before and after, as a command line or URL with secrets masked. Empty means absent.
type EntryChange struct {
	Name string `json:"name"`
	// Project is set where a user config holds the entry for one project.
	Project string `json:"project,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
}
