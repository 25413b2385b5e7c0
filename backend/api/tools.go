package api

import "mcpool/backend/message"

// Routes that control which of a server's tools agents are offered.
const (
	// GetToolSwitches answers with the rules for all agents that name one tool. ListRules has the others too.
	GetToolSwitches Call[ServerRef, []ToolSwitch] = "tools/switches"
	// SwitchTools answers as GetToolSwitches would afterwards.
	SwitchTools Call[SwitchToolsRequest, []ToolSwitch] = "tools/switch"
	ReviewTools Call[ServerRef, ToolReview]            = "tools/review"
	// AcceptTools fails with CodeConflict where the tools are no longer those reviewed.
	AcceptTools Call[AcceptToolsRequest, None] = "tools/accept"
)

// ToolSwitch is the position of one tool's switch, as seen from a project.
type ToolSwitch struct {
	Tool string `json:"tool"`
	On   bool   `json:"on"`
	// Everywhere says that the position is not the project's own.
	Everywhere bool `json:"everywhere"`
}

// SwitchToolsRequest switches tools for the origin's project.
type SwitchToolsRequest struct {
	ServerRef
	Tools []string `json:"tools"`
	On    bool     `json:"on"`
	// Everywhere switches them for every server of this name, and forgets what single projects chose. It is implied
	// where there is no project.
	Everywhere bool `json:"everywhere,omitempty"`
}

// ToolReview is how a server's tools differ from those last accepted.
type ToolReview struct {
	Server  string       `json:"server"`
	Changes []ToolChange `json:"changes"`
	// Withheld says that agents get none of these tools until they are accepted.
	Withheld bool   `json:"withheld"`
	Digest   string `json:"digest"`
}

// ToolChange is one new or changed tool. Its texts are indented JSON with hidden characters made visible.
type ToolChange struct {
	Tool string `json:"tool"`
	New  bool   `json:"new"`
	Text string `json:"text"`
	// Previous is empty for a new tool, and where the earlier definition could not be kept.
	Previous string `json:"previous"`
	// Words is Previous and Text as one, cut where words were removed or added.
	Words []DiffPart `json:"words"`
	// Warnings name what the tool has gained that could mislead a model. A tool with any is always withheld.
	Warnings []message.Message `json:"warnings" ts_type:"string[]"`
}

// DiffPart is a piece of text that is in both versions, unless it is marked.
type DiffPart struct {
	Text    string `json:"text"`
	Removed bool   `json:"removed,omitempty"`
	Added   bool   `json:"added,omitempty"`
}

// AcceptToolsRequest accepts what a review showed.
type AcceptToolsRequest struct {
	ServerRef
	Digest string `json:"digest"`
}
