package agents

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// Unwire gives agents back the servers that they had, as the pool has them now.
func (s *Service) Unwire(ctx context.Context, c Caller, request api.UnwireRequest) (api.AgentsPlan, error) {
	return s.unwire(ctx, c, request, false)
}

// Leave is Unwire, and gives each agent the other servers that it uses as well.
func (s *Service) Leave(ctx context.Context, c Caller, request api.UnwireRequest) (api.AgentsPlan, error) {
	return s.unwire(ctx, c, request, true)
}

func (s *Service) unwire(ctx context.Context, c Caller, request api.UnwireRequest, leaving bool) (plan api.AgentsPlan, err error) {
	chosen := named(request.Agent, request.Agents)
	j, end, err := s.begin(ctx, c, chosen)
	if err != nil {
		return plan, err
	}
	defer end()
	if chosen == nil {
		j.agents = slices.DeleteFunc(j.agents, func(a *agent) bool { return !a.wired() })
	}
	maps.DeleteFunc(j.faults, func(file string, _ error) bool { // a project's file that wiring never changed is no obstacle
		return !slices.ContainsFunc(j.agents, func(a *agent) bool {
			_, changed := a.wiring.Files[file]
			return changed || slices.Contains(a.userFiles, file)
		})
	})
	plan.Digest = j.digest()
	if err := cmp.Or(j.checkWritable(chosen != nil), confirm(request.Confirmation, plan.Digest)); err != nil {
		return plan, err
	}
	var drafts []*draft
	for _, a := range j.changeable() {
		u := newUnwirer(a, leaving)
		if err := cmp.Or(u.plan(ctx), u.unknown); err != nil {
			return plan, err
		}
		u.dropOwnRejections()
		u.listFiles()
		drafts = append(drafts, u.draft)
	}
	if plan = j.describe(plan.Digest, drafts); request.DryRun {
		return plan, nil
	}
	for _, d := range drafts {
		err = cmp.Or(err, d.restore(ctx))
	}
	return plan, errors.Join(err, j.ledgerFile().Save(j.ledger))
}

// unwirer plans the edits that give an agent its servers back.
type unwirer struct {
	*draft
	leaving bool
	// before and wired hold the whole backups, by file.
	before, wired map[string]*formats.Document
	// folded lists the servers that get an entry although the agent has no link for them.
	folded []pooled
	given  map[*server]bool
	// unknown is set where nothing tells what a link stands for.
	unknown error
}

// pooled is an entry and the pool's server for it.
type pooled struct {
	*item
	server *server
}

func newUnwirer(a *agent, leaving bool) *unwirer {
	return &unwirer{
		draft: newDraft(a), leaving: leaving, given: map[*server]bool{},
		before: map[string]*formats.Document{}, wired: map[string]*formats.Document{},
	}
}

func (u *unwirer) plan(ctx context.Context) error {
	a, j := u.agent, u.agent.job
	for _, file := range a.files() {
		values, err := j.secretsOf(ctx, a.wiring.Files[file])
		if err != nil {
			return err
		}
		u.before[file], u.wired[file] = j.copies(a, file, values...)
	}
	for _, it := range a.items() {
		switch {
		case it.link == nil:
		case it.section.shared && u.before[it.section.file] == nil && // it may be a teammate's wiring
			(it.link.agent == "" || j.pool.named(it.section.project, it.link.server).server == nil):
			u.warn(message.New("agents.team-link", "name", it.name, "file", it.section.file))
		case it.link.isPool():
			u.set(it.section, it.name, nil)
		default:
			if err := u.unlink(ctx, it); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(u.unfold(ctx), u.finish()); err != nil {
		return err
	}
	for file, next := range u.next {
		if before := u.before[file]; before != nil {
			u.next[file] = verbatim(u.pruned(next, before), before, u.wired[file], j.doc(file))
		}
	}
	return nil
}

// original returns an entry as it was before wiring and right after. Both are nil without a backup.
func (u *unwirer) original(s *section, name string) (before, wired formats.Object) {
	if u.before[s.file] == nil {
		return nil, nil
	}
	before = u.before[s.file].Object(s.at(name)...)
	if parseLink(u.agent.Read(name, before, s.project)) != nil {
		return nil, nil
	}
	return before, u.wired[s.file].Object(s.at(name)...)
}

func (u *unwirer) unlink(ctx context.Context, it *item) error {
	a, s := u.agent, it.section
	before, wired := u.original(s, it.name)
	entry := maps.Clone(it.raw)
	for key, value := range wired { // what wiring added, and the user has left alone, goes with it
		if before != nil && formats.Same(entry[key], value) {
			if entry[key] = before[key]; before[key] == nil {
				delete(entry, key)
			}
		}
	}
	switch r := a.job.pool.named(s.project, it.link.server); {
	case r.server != nil && a.reads(r.entry) && before == nil:
		u.given[r.server] = true
		u.set(s, it.name, nil)
	case before != nil && (r.denied == api.StateBlocked || r.server == nil && a.job.unsure(s.project)):
		if u.set(s, it.name, a.WithLaunch(entry, before)); bytes.Contains(config.Encode(before), []byte(placeholderStart)) {
			u.warn(message.New("agents.secret-gone", "id", placeholderStart+"*", "name", it.name, "file", s.file))
		}
	case r.server == nil && a.job.pool.project(s.project).unsure:
		u.unknown = api.Fail(api.CodeInvalid, "agents.pool-unreadable", "name", it.link.server, "agent", a.Name)
	case r.server == nil || r.denied == api.StateBlocked || !r.entry.MayUse(it.link.agent):
		u.set(s, it.name, nil)
		u.warn(message.New("agents.gone-from-pool", "name", it.name, "agent", a.Name))
	default:
		return u.give(ctx, it, entry, before, r)
	}
	return nil
}

// give plans an entry that runs a server as the pool does: in the user's own spelling, if that still means the same.
func (u *unwirer) give(ctx context.Context, it *item, entry, before formats.Object, r row) error {
	a, s := u.agent, it.section
	def, err := a.job.pool.resolve(ctx, r.server)
	if err != nil {
		return err
	}
	written := r.entry.Definition()
	if it.link != nil {
		def, written = formats.WithAddedEnv(def, it.Entry), formats.WithAddedEnv(written, it.Entry)
	}
	was, missing := a.Read(it.name, before, s.project).Definition, ""
	if before != nil && (sameLaunch(was, def) || sameLaunch(was, written)) {
		entry = a.WithLaunch(entry, before)
	} else {
		lost := r.lost
		if s.inProject && !a.job.gitIgnores(ctx, s.project, s.file) && before == nil {
			def, lost = written, r.entry.SecretIDs() // no credential goes into a file that a team may share
		}
		entry, missing = a.Write(a.Unlink(entry, def), def, a.job.machine)
		for _, id := range lost {
			u.warn(message.New("agents.secret-gone", "id", id, "name", it.name, "file", s.file))
		}
	}
	if missing != "" {
		u.warn(message.New("agents.cannot-express", "agent", a.Name, "key", missing, "name", it.name))
	}
	if r.entry.Sandbox != nil {
		u.warn(message.New("agents.sandbox-ends", "name", it.name, "agent", a.Name))
	}
	if missing == "url" || r.denied == api.StateDisabled && !a.off(it) && !a.SwitchOff(entry) {
		entry = nil
		u.lose(r.server)
	}
	u.given[r.server] = true
	u.set(s, it.name, entry)
	return nil
}

// unfold gives entries to the servers that the agent gets from the pool's entry. Unless it is leaving, those are the ones
// that a backup shows it had; without a backup, the ones that name it.
func (u *unwirer) unfold(ctx context.Context) error {
	a, l := u.agent, u.agent.poolLink()
	for _, s := range a.sections {
		if u.before[s.file] == nil {
			continue
		}
		names, _ := u.before[s.file].Names(s.path...)
		for _, name := range names {
			before, wired := u.original(s, name)
			if before == nil || wired != nil || s.item(name) != nil {
				continue
			}
			it := &item{section: s, name: name, raw: before, Entry: a.Read(name, before, s.project)}
			r := a.job.pool.named(s.project, cmp.Or(a.origin(it).Server, name))
			if r.server == nil || !r.mayUse(a.ID) || r.denied == api.StateBlocked {
				continue
			}
			u.folded = append(u.folded, pooled{it, r.server})
			if err := u.give(ctx, it, maps.Clone(before), before, r); err != nil {
				return err
			}
		}
	}
	for _, s := range a.viaPoolEntry() {
		if u.given[s] || a.reads(s.entry) || s.entry.File == a.userFiles[0] {
			continue
		}
		home := a.homeFor(s)
		unrecorded := u.before[a.userFiles[0]] == nil && (s.agents != nil || l.agent == "" && l.except == nil)
		if home == nil || !u.leaving && !unrecorded {
			u.lose(s)
			continue
		}
		it := &item{section: home, name: a.nameFor(s, home)}
		it.raw = a.New(it.name)
		a.SetTimeout(it.raw, s.entry.Timeout.Milliseconds())
		u.folded = append(u.folded, pooled{it, s})
		if err := u.give(ctx, it, it.raw, nil, row{server: s}); err != nil {
			return err
		}
	}
	return nil
}

// homeFor returns the section that can hold a server without widening its use or changing a team's file, or nil.
func (a *agent) homeFor(target *server) *section {
	for _, s := range a.sections {
		if target.entry.Source != config.SourceProject && s.project == target.root && !s.shared && (s.project != "" || s.everywhere()) {
			return s
		}
	}
	return nil
}

func (a *agent) nameFor(target *server, home *section) string {
	name := target.entry.Name
	for _, o := range a.job.ledger.Origins {
		if o.Agent == a.ID && o.Project == home.project && o.Server == target.entry.Name && home.item(o.Name) == nil {
			name = o.Name
		}
	}
	for home.item(name) != nil {
		name += "-pool"
	}
	return name
}

// pruned drops the empty tables that only wiring had made.
func (u *unwirer) pruned(doc, before *formats.Document) *formats.Document {
	for _, s := range u.agent.sections {
		for depth := len(s.path); depth > 0 && s.file == doc.Path; depth-- {
			path := s.path[:depth]
			if before.Get(path...) != nil || !isEmpty(doc.Get(path...)) {
				continue
			} else if next, err := doc.Apply([]formats.Edit{{Path: path}}); err == nil {
				doc = next
			}
		}
	}
	return doc
}

func isEmpty(value any) bool {
	table, isTable := value.(formats.Object)
	items, isList := value.([]any)
	return isTable && len(table) == 0 || isList && len(items) == 0
}

// restore writes the files, and forgets the wiring once all of it is undone.
func (d *draft) restore(ctx context.Context) error {
	a, j := d.agent, d.agent.job
	for _, file := range slices.Sorted(maps.Keys(d.next)) {
		if err := j.restoreFile(ctx, a, d.next[file]); err != nil {
			return err
		}
	}
	if !a.complete() {
		return nil
	}
	for file, kept := range a.wiring.Files {
		j.dropBackup(kept, file)
	}
	delete(j.ledger.Wirings, a.ID)
	for i, o := range j.ledger.Origins {
		if o.Agent == a.ID {
			j.ledger.Origins[i].Digest, j.ledger.Origins[i].Moved = "", false
			if err := j.moveBack(ctx, a, o); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveBack removes the pool's copy of an entry that is in the agent's file again, where the pool reads it, unless the
// copy says more.
func (j *job) moveBack(ctx context.Context, a *agent, o origin) error {
	moved := addition{File: config.OwnPlace(j.dirs).Path, Name: o.Server}
	j.registry.Reload()
	for _, r := range j.registry.Effective("").Rows {
		entry := r.Entry
		if !o.Moved || entry.Name != o.Server || entry.File != moved.File || len(r.Hides) == 0 || r.Hides[0].File != a.userFiles[0] {
			continue
		}
		back := r.Hides[0]
		if entry.Agents == nil && entry.Sandbox == nil && entry.Scope == back.Scope && entry.Limit == back.Limit && entry.Enabled == back.Enabled {
			return j.remove(ctx, moved)
		}
	}
	return nil
}
