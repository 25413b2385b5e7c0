package agents

import (
	"context"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config/keypath"
	"mcpool/backend/message"
)

// match returns the pool's server for an agent's entry, by preference its namesake. It has no server if there is none.
func (a *agent) match(ctx context.Context, it *item) (found row, err error) {
	pool, root := a.job.pool, it.section.project
	if o := a.origin(it); o.Digest == launchDigest(it.Definition) {
		if r := pool.named(root, o.Server); r.server != nil && r.denied != api.StateBlocked {
			return r, nil
		}
	}
	for _, r := range pool.rows(root) {
		if found.server != nil && r.entry.Name != it.name || r.denied == api.StateBlocked || r.entry.Err != nil || r.entry.Ignored != nil ||
			r.was != nil && leniency(r.entry.Definition()) < leniency(it.Definition) || pool.named(root, r.entry.Name) != r {
			continue
		}
		if same, err := pool.runs(ctx, r.server, it.Definition); err != nil {
			return row{}, err
		} else if same {
			found = r
		}
	}
	return found, nil
}

// obstacle says why the pool cannot take an entry over, if so.
func (a *agent) obstacle(it *item) message.Message {
	switch s := it.section; {
	case !it.Obstacle.IsZero():
		return it.Obstacle
	case s.folder != "" && (s.project == "" || !formats.Exists(s.project)):
		return message.New("agents.no-project", "dir", s.folder)
	case s.shared:
		return teamFile(s)
	case s.inProject && hidesWhatRuns(it):
		return message.New("agents.hides-what-runs")
	}
	for i, s := range a.sections {
		other := s.item(it.name)
		if !a.Merges || other == nil || other == it || s.project != it.section.project && s.project != "" && it.section.project != "" {
			continue
		}
		lower, higher := it, other
		if i < slices.Index(a.sections, it.section) {
			lower, higher = other, it
		}
		if a.dependsOnMerging(lower, higher) {
			return message.New("agents.merged-with", "file", s.file)
		}
	}
	return message.Message{}
}

// dependsOnMerging reports whether the higher of two namesakes would run something else once the lower is a link.
func (a *agent) dependsOnMerging(lower, higher *item) bool {
	own := a.WithLaunch(nil, higher.raw)
	linked := a.Link(nil, []string{program, "connect"}, nil)
	return len(own) > 0 && slices.ContainsFunc([]formats.Object{lower.raw, linked}, func(under formats.Object) bool {
		return !keypath.Same(a.WithLaunch(nil, formats.Merge(under, higher.raw)), own)
	})
}

// declined reports whether the user has kept an entry, as it still is, out of the pool: by skipping it, or by removing it there.
func (a *agent) declined(it *item) bool {
	o := a.origin(it)
	return o.Digest == launchDigest(it.Definition) && a.job.pool.named(it.section.project, o.Server).server == nil
}

// stays says why adopting leaves an entry with its agent, if it does.
func (a *agent) stays(it *item) message.Message {
	if why := a.obstacle(it); !why.IsZero() || !a.declined(it) {
		return why
	}
	return message.New("agents.declined", "command", command("", "import", a.ID))
}

func teamFile(s *section) message.Message {
	if leadsElsewhere(s.file) {
		return message.New("agents.linked-file", "file", s.file)
	}
	return message.New("agents.team-file", "file", s.file, "command", command(s.project, "adopt", "--project-files"))
}

// hidesWhatRuns reports whether a value that a preview would mask as a credential could be what the entry runs.
func hidesWhatRuns(it *item) bool {
	entry := it.parsed()
	return slices.ContainsFunc(entry.Literals(), entry.CouldRun())
}

// untrusted reports whether an entry comes from a project whose word the user has not accepted.
func (a *agent) untrusted(it *item) bool {
	return it.section.inProject && !a.job.pool.project(it.section.project).trusted
}

// poolFileItem reads a server of a project's pool file as the agent does, as if it stood in the section that overrides it.
func (a *agent) poolFileItem(r row, s *section) *item {
	it := &item{section: s, name: r.entry.Name, raw: a.job.doc(r.entry.File).Object(r.entry.KeyPath...)}
	switch it.Entry = a.Read(it.name, it.raw, s.project); {
	case r.entry.Err != nil:
		it.Obstacle = message.Of(r.entry.Err)
	case r.entry.Ignored != nil:
		it.Obstacle = message.New("agents.unsupported-key", "key", r.entry.Ignored[0])
	}
	return it
}

// takesOver returns the entry that would make the agent use the pool for a server of a project's pool files, or why
// the agent goes on starting it. With neither, there is nothing to do.
func (a *agent) takesOver(root string, r row) (*item, message.Message) {
	s := a.overriding(root)
	_, rejected := a.verdict(root, r.entry.Name)
	_, used := a.folderOf(root)
	_, wiredHere := a.wiring.Projects[root]
	switch {
	case rejected, s != nil && s.item(r.entry.Name) != nil, a.Projects != nil && !used && !wiredHere:
		return nil, message.Message{}
	case s == nil:
		return nil, message.New("agents.reads-itself", "file", r.entry.File)
	}
	switch it := a.poolFileItem(r, s); {
	case !it.Obstacle.IsZero():
		return nil, it.Obstacle
	case s.shared:
		return nil, teamFile(s)
	case r.denied == api.StateBlocked:
		return nil, message.New("agents.needs-trust", "command", command(root, "trust"))
	case r.denied != "" || !r.mayUse(a.ID):
		return nil, message.New("agents.off-in-pool")
	default:
		return it, message.Message{}
	}
}
