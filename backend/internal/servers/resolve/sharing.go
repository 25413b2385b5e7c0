package resolve

import (
	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// Evidence is all that decides who shares a server's process.
type Evidence struct {
	// Scope and AcrossProjects are what the user wrote or set, if anything.
	Scope          string
	AcrossProjects *bool
	// Portable marks a global entry that expands alike in every project.
	Portable bool

	// Known says that the table of known servers has it, with these traits.
	Known, Stateful, UsesFolder bool

	// StateTool names a tool that shows state between calls.
	StateTool     string
	StrayQuestion bool
	ReadOnly      bool
	// SeveralRoots says that the server is offered roots, and that the agent has more than one.
	SeveralRoots bool

	// Agent is the id of a wired agent, and empty for a plain connection.
	Agent string
}

// Sharing is who shares a server's process, and why.
type Sharing struct {
	Scope          string
	AcrossProjects bool
	Why            api.Why
	// Tool is the evidence for api.WhyStateTool.
	Tool string
}

// Decide chooses the widest sharing that gives each agent the results that it would get from a process of its own.
func Decide(e Evidence) Sharing {
	shared := func(why api.Why) Sharing {
		across := e.Known && !e.Stateful && !e.UsesFolder
		if e.AcrossProjects != nil {
			across = *e.AcrossProjects
		}
		return Sharing{Scope: config.ScopeProject, AcrossProjects: across && e.Portable, Why: why}
	}
	own := func(why api.Why) Sharing { return Sharing{Scope: config.ScopeSession, Why: why, Tool: e.StateTool} }

	switch {
	case e.Scope == config.ScopeSession:
		return own(api.WhyChosen)
	case e.Scope != "", e.AcrossProjects != nil && *e.AcrossProjects:
		return shared(api.WhyChosen)
	case e.Known && e.Stateful:
		return own(api.WhyKnownStateful)
	case e.Known && e.StrayQuestion: // what it has done counts for more than the table
		return own(api.WhyStrayQuestion)
	case e.SeveralRoots && (e.UsesFolder || !e.Known && e.ReadOnly):
		return own(api.WhySeveralRoots)
	case e.Known:
		return shared(api.WhyKnownStateless)
	case e.StateTool != "":
		return own(api.WhyStateTool)
	case e.StrayQuestion:
		return own(api.WhyStrayQuestion)
	case e.ReadOnly:
		return shared(api.WhyReadOnly)
	case followsManuals(e.Agent):
		return shared(api.WhyDefault)
	}
	return own(api.WhyAsBefore)
}

// followsManuals holds for JeikCode, Mogick and a plain connection, which are promised one process in the project's root.
func followsManuals(agent string) bool {
	return agent == "" || agent == "jeikcode" || agent == "mogick"
}
