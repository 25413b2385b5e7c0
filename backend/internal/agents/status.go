package agents

import (
	"context"
	"maps"
	"slices"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

const check = "agents"

// List describes all agents, found or not, as they stand in the caller's project.
func (s *Service) List(ctx context.Context, c Caller) ([]api.Agent, error) {
	j, err := s.look(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	connected, _ := s.connections().LoadOrReset()
	var agents []api.Agent
	for _, format := range formats.All() {
		if i := slices.IndexFunc(j.all, func(a *agent) bool { return a.Agent == format }); i >= 0 {
			agents = append(agents, j.all[i].describe())
		} else {
			agents = append(agents, api.Agent{
				ID: format.ID, Name: format.Name, File: format.UserFiles(j.machine)[0], LastConnected: connected[format.ID],
				Pooled: list[string](), Direct: list[string](), Findings: list[api.Finding](),
			})
		}
	}
	return agents, nil
}

func (a *agent) describe() api.Agent {
	connected, _ := a.job.connections().LoadOrReset() // it is only a hint
	described := api.Agent{
		ID: a.ID, Name: a.Name, Found: a.found, File: a.userFiles[0], Wired: a.wired(), Merged: a.wiring.Merged,
		Pooled: list[string](), Direct: list[string](), Findings: a.findings(), LastConnected: connected[a.ID],
	}
	root := a.job.caller.Root
	for _, it := range a.itemsIn(root) {
		if it.link == nil && !a.off(it) {
			described.Direct = append(described.Direct, it.name)
		} else if it.link != nil && !it.link.isPool() {
			described.Pooled = append(described.Pooled, it.name)
		}
	}
	for _, r := range a.job.pool.rows(root) {
		if use, it := a.use(root, r); use == api.UsePooled && it == nil {
			described.Pooled = append(described.Pooled, r.entry.Name)
		} else if use == api.UseOwn && it == nil {
			described.Direct = append(described.Direct, r.entry.Name)
		}
	}
	return described
}

// itemsIn returns the entries that apply in a project.
func (a *agent) itemsIn(root string) []*item {
	return slices.DeleteFunc(a.items(), func(it *item) bool { return !it.section.everywhere() && (root == "" || it.section.project != root) })
}

// Findings is what doctor has to say about the agents.
func (s *Service) Findings(ctx context.Context, c Caller) (findings []api.Finding) {
	agents, err := s.List(ctx, c)
	if err != nil {
		return list(api.Finding{Level: api.LevelError, Check: check, Message: message.Of(err)})
	}
	for _, a := range agents {
		if findings = append(findings, a.Findings...); a.Wired && len(a.Findings) == 0 {
			findings = append(findings, api.Finding{Level: api.LevelOK, Check: check, File: a.File, Message: message.New("agents.is-wired", "agent", a.Name)})
		}
	}
	return findings
}

type inspection struct {
	*agent
	findings []api.Finding
}

func (i *inspection) report(level api.Level, file, server string, problem message.Message) {
	if !slices.ContainsFunc(i.findings, func(f api.Finding) bool { return f.File == file && f.Message.Equal(problem) }) {
		i.findings = append(i.findings, api.Finding{Level: level, Check: check, Server: server, File: file, Message: problem, Fix: problem.Fix()})
	}
}

func (a *agent) findings() []api.Finding {
	i := &inspection{agent: a, findings: list[api.Finding]()}
	i.checkLoads()
	if a.wired() && a.failure() == nil {
		i.findings = append(i.findings, a.drift()...)
		if excess := a.pastLimit(); !excess.IsZero() {
			i.report(api.LevelWarning, a.userFiles[0], "", excess)
		}
	}
	return i.findings
}

// checkLoads reports what would keep the agent from loading its config. That is an error where it is wired, and here.
func (i *inspection) checkLoads() {
	wired := i.wired()
	for _, s := range i.sections {
		level := api.LevelWarning
		if wired && (!s.inProject || s.project == i.job.caller.Root) {
			level = api.LevelError
		}
		if err := i.job.faults[s.file]; err != nil {
			i.report(level, s.file, "", api.Failure(err).Message)
		} else if s == i.sections[0] && !i.Parses(i.job.doc(s.file)) {
			i.report(level, s.file, "", message.New("agents.strict-json", "agent", i.Name, "file", s.file))
		}
		for _, it := range s.items {
			entry := it.raw
			if lower := i.sections[0].item(it.name); i.Merges && lower != nil {
				entry = formats.Merge(lower.raw, entry)
			}
			if key := i.Refused(entry); key != "" {
				i.report(level, s.file, it.name, message.New("agents.refused-key", "agent", i.Name, "key", key, "name", it.name, "id", i.ID))
			} else if it.link == nil && parseLink(i.Read(it.name, entry, s.project)) == nil && i.Merges && i.mergesIntoLink(it) {
				i.report(level, s.file, it.name, message.New("agents.merges-into-link", "agent", i.Name, "name", it.name, "file", s.file, "id", i.ID))
			}
		}
	}
}

// mergesIntoLink reports whether an entry changes a part of the link that the user's file has under its name.
func (a *agent) mergesIntoLink(it *item) bool {
	lower := a.sections[0].item(it.name)
	return lower != nil && lower != it && lower.link != nil && a.dependsOnMerging(lower, it)
}

// drift reports how a wired agent's config and the pool's are out of step. Adopting mends all of it.
func (a *agent) drift() []api.Finding {
	i := &inspection{agent: a}
	file, pool := a.userFiles[0], a.poolLink()
	if pool == nil && a.job.ledger.Wirings[a.ID] != nil {
		i.report(api.LevelError, file, "", message.New("agents.pool-entry-gone", "agent", a.Name))
	}
	for _, it := range a.items() {
		if it.link != nil && !it.section.shared {
			i.checkLink(it, pool)
		} else if it.link == nil && a.waits(it) {
			i.report(api.LevelWarning, it.section.file, it.name, message.New("agents.added", "agent", a.Name, "name", it.name))
		}
	}
	for _, root := range a.job.roots {
		for _, r := range a.poolFileRows(root) {
			if it, _ := a.takesOver(root, r); it != nil {
				i.report(api.LevelWarning, r.entry.File, it.name, message.New("agents.added", "agent", a.Name, "name", it.name))
			}
		}
	}
	for _, s := range a.removed() {
		i.report(api.LevelWarning, file, s.entry.Name, message.New("agents.removed", "agent", a.Name, "name", s.entry.Name))
	}
	return i.findings
}

// waits reports whether adopting would take an entry over.
func (a *agent) waits(it *item) bool {
	if a.off(it) || !a.stays(it).IsZero() || a.untrusted(it) {
		return false
	}
	r := a.job.pool.named(it.section.project, a.origin(it).Server)
	return r.server == nil || a.job.pool.missingSecret(r.server) == ""
}

func (a *agent) programMissing(executable string, s *section) message.Message {
	switch _, err := proctree.LookPath(executable, s.project, a.job.caller.Env); {
	case err == nil:
		return message.Message{}
	case executable == program && s.inProject:
		return message.New("agents.not-on-path", "agent", a.Name)
	}
	return message.New("agents.program-gone", "agent", a.Name, "path", executable)
}

func (i *inspection) checkLink(it *item, pool *link) {
	s, l := it.section, it.link
	if missing := i.programMissing(l.executable, s); !missing.IsZero() {
		i.report(api.LevelError, s.file, "", missing)
	}
	switch r := i.job.pool.named(s.project, l.server); {
	case l.agent == "":
		i.report(api.LevelWarning, s.file, "", message.New("agents.wired-earlier", "agent", i.Name))
	case l.isPool():
	case r.server == nil:
		i.report(api.LevelError, s.file, it.name, message.New("agents.server-gone", "agent", i.Name, "name", l.server))
	case pool.offers(r.entry) && r.mayUse(i.ID):
		i.report(api.LevelWarning, s.file, it.name, message.New("agents.offered-twice", "agent", i.Name, "name", l.server))
	}
}

// pastLimit is zero unless the pool offers the agent more tools than it takes.
func (a *agent) pastLimit() message.Message {
	total := 0
	for name, count := range a.job.caller.Tools {
		if r := a.job.pool.named(a.job.caller.Root, name); r.server == nil || r.mayUse(a.ID) {
			total += count
		}
	}
	if l := a.poolLink(); a.ToolLimit == 0 || total <= a.ToolLimit || l != nil && slices.Contains(l.others, "--search") {
		return message.Message{}
	}
	return message.New("agents.too-many-tools", "total", total, "agent", a.Name, "limit", a.ToolLimit)
}

// Connected notes, to within a minute, that an agent has just greeted the pool. It is known by its id or its client's name.
func (s *Service) Connected(client string) error {
	id := formats.IDFor(client)
	if id == "" {
		return nil
	}
	s.greeting.Lock()
	defer s.greeting.Unlock()
	connected, err := s.connections().LoadOrReset()
	if err != nil || time.Since(time.UnixMilli(connected[id])).Abs() < time.Minute {
		return err
	}
	next := map[string]int64{}
	maps.Copy(next, connected)
	next[id] = time.Now().UnixMilli()
	return s.connections().Save(next)
}

func (s *Service) connections() state.File[map[string]int64] {
	return state.File[map[string]int64]{Path: s.dirs.StatePath("agents-connected.json"), Version: 1}
}
