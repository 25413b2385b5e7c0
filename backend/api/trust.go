package api

import "mcpool/backend/message"

// Routes about trust.
const (
	ReviewTrust Call[Origin, TrustReview] = "trust/review"
	// Trust fails with CodeConflict where the entries are no longer those reviewed.
	Trust   Call[TrustRequest, Project] = "trust/grant"
	Untrust Call[Origin, Project]       = "trust/revoke"
)

// TrustReview is exactly what trusting a project would approve.
type TrustReview struct {
	Project string `json:"project"`
	Trusted bool   `json:"trusted"`
	// Always is the folder, at or above the project, whose changes are all accepted.
	Always  string       `json:"always,omitempty"`
	Entries []TrustEntry `json:"entries"`
	Digest  string       `json:"digest"`
}

// Approval is how an entry stands with the trust store.
type Approval string

// The standings of an entry.
const (
	ApprovalNew      Approval = "new"
	ApprovalChanged  Approval = "changed"
	ApprovalApproved Approval = "approved"
)

// TrustEntry is one project entry. Its texts have secrets masked and hidden characters made visible.
type TrustEntry struct {
	Name     string   `json:"name"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Approval Approval `json:"approval"`
	// Target is the command line or URL, or says that the entry runs nothing.
	Target message.Message `json:"target" ts_type:"string"`
	// Text is every key that counts, as indented JSON. Previous is the same for the version last approved.
	Text     string `json:"text"`
	Previous string `json:"previous,omitempty"`
}

// TrustRequest approves what a review showed.
type TrustRequest struct {
	Origin
	Digest string `json:"digest"`
	Always bool   `json:"always,omitempty"`
}
