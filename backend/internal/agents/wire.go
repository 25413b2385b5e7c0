package agents

import (
	"context"
	"errors"
	"maps"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

const poolEntryName = "pool"

// wirer plans the edits that wire one agent.
type wirer struct {
	*draft
	executable string
	merged     bool
	// unwired has the agent's files as unwiring would leave them, which is what a backup keeps.
	unwired *unwirer
	// own holds the servers for which the agent has an entry of its own, and had those that it could use before.
	own, had map[*server]bool
	// poolLink is the pool's entry as it will be.
	poolLink *link
	backups  map[string]plannedBackup
	// pooled lists the entries whose credentials a backup must not keep.
	pooled []pooled
}

// newWirer must come before any change to the job's pool.
func newWirer(ctx context.Context, a *agent, executable string, merged bool) (*wirer, error) {
	w := &wirer{
		draft: newDraft(a), executable: executable, merged: merged, unwired: newUnwirer(a, false),
		own: map[*server]bool{}, had: map[*server]bool{},
	}
	for _, s := range a.viaPoolEntry() {
		w.had[s] = true
	}
	return w, w.unwired.plan(ctx)
}

// viaPoolEntry returns the servers that the agent gets from the pool's entry as it is now.
func (a *agent) viaPoolEntry() (servers []*server) {
	l := a.poolLink()
	for _, r := range a.job.allRows() {
		if r.was != nil && r.denied == "" && l.offers(r.was) && r.was.MayUse(l.agent) {
			addOnce(&servers, r.server)
		}
	}
	return servers
}

// plan says why an entry stays with the agent, unless an import has said so.
func (w *wirer) plan(ctx context.Context, imported bool) error {
	a := w.agent
	for _, it := range a.items() {
		if it.link != nil {
			w.keepLink(it)
		} else if why, err := w.takeOver(ctx, it); err != nil {
			return err
		} else if !why.IsZero() && !a.off(it) && (!imported || why.ID() == "agents.needs-secret") {
			w.stays(it.name, why)
		}
	}
	for _, f := range w.unwired.folded {
		if w.pooled = append(w.pooled, f); !w.merged && a.wiring.Merged {
			w.link(f.item, f.server)
		}
	}
	for _, root := range a.job.roots {
		for _, r := range a.poolFileRows(root) {
			if it, why := a.takesOver(root, r); it != nil {
				w.link(it, r.server)
				if approved, _ := a.verdict(root, it.name); !approved && !w.had[r.server] && a.Approval.Approved != "" {
					w.gain(r.server)
				}
			} else if !why.IsZero() {
				w.stays(r.entry.Name, why)
			}
		}
	}
	w.setPoolEntry()
	if err := w.finish(); err != nil {
		return err
	}
	w.dropOwnRejections()
	w.listFiles()
	return w.planBackups(ctx)
}

func (w *wirer) stays(name string, why message.Message) {
	w.warn(message.New("agents.server-stays", "name", name, "agent", w.agent.Name, "why", why))
}

// keepLink brings a link up to date. It goes only if its server surely has.
func (w *wirer) keepLink(it *item) {
	a, s := w.agent, it.section
	r := a.job.pool.named(s.project, it.link.server)
	switch {
	case it.link.isPool() && s.folder != "" && it.link.agent == "":
		w.set(s, it.name, nil) // the first release gave each project its own
	case it.link.isPool(), r.server == nil && (s.shared || a.job.unsure(s.project)):
	case r.server == nil:
		w.set(s, it.name, nil)
		w.warn(message.New("agents.gone-from-pool", "name", it.name, "agent", a.Name))
	case s.shared:
		w.own[r.server] = true
	default:
		if it.link.agent == "" { // it could use any server
			a.job.pool.grant(r.server, a.ID)
		}
		w.had[r.server] = r.mayUse(a.ID)
		w.link(it, r.server)
	}
}

// unsure reports whether a server that a project lacks may only be out of sight.
func (j *job) unsure(root string) bool {
	return j.pool.project(root).unsure || !formats.Exists(config.OwnPlace(j.dirs).Path) && len(j.pool.project(root).rows) == 0
}

// takeOver links an entry to the pool's server for it, or says why not.
func (w *wirer) takeOver(ctx context.Context, it *item) (why message.Message, err error) {
	a, root := w.agent, it.section.project
	pool, r := a.job.pool, row{}
	if it.Obstacle.IsZero() {
		if r, err = a.match(ctx, it); err != nil {
			return why, err
		}
	}
	switch why = a.stays(it); {
	case !why.IsZero(), a.off(it):
	case r.server == nil:
		why = message.New("agents.not-in-pool", "command", command(root, "adopt", a.ID))
	case a.untrusted(it):
		why = message.New("agents.needs-trust", "command", command(root, "trust"))
	case pool.missingSecret(r.server) != "":
		id := pool.missingSecret(r.server)
		why = message.New("agents.needs-secret", "id", id, "command", command(root, "secret", "set", id))
	default:
		w.replace(it, r)
		return why, nil
	}
	// The agent must not get the pool's version as well. One project's entry takes no global server from the others.
	for _, twin := range []row{r, pool.named(root, it.name), pool.named(root, a.origin(it).Server)} {
		if twin.server != nil && (twin.root != "" || it.section.everywhere() || twin == r && r.agents != nil) {
			w.own[twin.server] = true
		}
	}
	return why, nil
}

func (w *wirer) replace(it *item, r row) {
	a, j := w.agent, w.agent.job
	j.share(r.server, a, it)
	o := origin{source: a.source(it), Server: r.entry.Name, Digest: launchDigest(it.Definition)}
	if r.entry == r.was && r.was.File == it.section.file { // the link would replace the pool's only copy
		moved := config.ObjectOf(r.was.Common())
		if r.was.Startup != "" {
			moved.Set("startup", r.was.Startup)
		}
		j.pool.rewrite(r.server, r.was.Name, moved.JSON())
		o.Moved = true
		w.warn(message.New("agents.moves", "name", r.was.Name, "file", config.OwnPlace(j.dirs).Path))
	}
	j.ledger.remember(o)
	if w.had[r.server] = true; r.denied == api.StateDisabled && r.entry == r.was {
		w.warn(message.New("agents.switched-off-in-pool", "name", r.entry.Name, "command", command(it.section.project, "enable", r.entry.Name)))
	}
	w.link(it, r.server)
}

// link gives an entry the pool's command. In merged mode it removes one that the pool's entry can stand in for.
func (w *wirer) link(it *item, target *server) {
	a, s := w.agent, it.section
	w.pooled = append(w.pooled, pooled{it, target})
	variables := formats.Variables(target.entry.Definition())
	if w.merged && !a.hasRules(it) && (target.root == "") == s.everywhere() && !a.reads(target.entry) && target.mayUse(a.ID) &&
		a.Withheld(variables) == nil && (it.link == nil || len(it.Env) == 0) {
		a.job.ledger.remember(origin{source: a.source(it), Server: target.entry.Name, Moved: a.origin(it).Moved})
		w.set(s, it.name, nil)
		w.warn(message.New("agents.merged-names"))
		return
	}
	w.own[target] = true
	l := &link{executable: w.programFor(s), agent: a.ID, server: target.entry.Name}
	if it.link != nil {
		l.others = it.link.others
		w.set(s, it.name, a.Relink(it.raw, l.line(), variables))
	} else {
		w.set(s, it.name, a.Link(it.raw, l.line(), variables))
	}
}

// programFor keeps paths of this machine out of a file that a team may share.
func (w *wirer) programFor(s *section) string {
	if s.inProject && w.agent.wiring.Projects[s.project] {
		w.warn(message.New("agents.shared-file-edited", "file", s.file))
		if missing := w.agent.programMissing(program, s); !missing.IsZero() {
			w.warn(message.WithFix(missing, missing.Fix()))
		}
		return program
	}
	return w.executable
}

// setPoolEntry keeps the name and the extra arguments that the user has given the pool's entry.
func (w *wirer) setPoolEntry() {
	a, it := w.agent, w.agent.poolItem()
	w.poolLink = &link{executable: w.executable, agent: a.ID, except: slices.Clone(a.PoolFiles)}
	for _, s := range a.removed() {
		if !w.own[s] && !slices.ContainsFunc(w.pooled, func(p pooled) bool { return p.server == s }) {
			a.job.pool.revoke(s, a.ID)
			a.forget(s)
			w.warn(message.New("agents.stays-removed", "name", s.entry.Name, "agent", a.Name))
		}
	}
	for s := range w.own {
		if s.was == nil || !a.reads(s.was) {
			w.poolLink.except = append(w.poolLink.except, s.entry.Name)
		}
	}
	if a.Source {
		w.poolLink.except = append(w.poolLink.except, a.userFiles[0])
	}
	if it != nil {
		if w.poolLink.others = it.link.others; !a.complete() {
			w.poolLink.except = append(w.poolLink.except, it.link.except...)
		}
		w.set(it.section, it.name, a.Relink(it.raw, w.poolLink.line(), w.sharedVariables()))
		return
	}
	name := poolEntryName
	for slices.ContainsFunc(a.items(), func(it *item) bool { return it.name == name }) {
		name = "mc" + name
	}
	w.set(a.sections[0], name, a.Link(formats.Merge(a.New(name), a.PoolEntry), w.poolLink.line(), w.sharedVariables()))
	if a.switchedOff(a.sections[0], name) {
		w.warn(message.New("agents.pool-entry-off", "agent", a.Name, "name", name))
	}
	if !a.found {
		w.warn(message.New("agents.not-found", "agent", a.Name))
	}
}

// sharedVariables names what the user's servers behind the pool's entry take from the agent's environment.
func (w *wirer) sharedVariables() (names []string) {
	for _, r := range w.agent.job.pool.rows("") {
		if r.mayUse(w.agent.ID) && !w.own[r.server] && w.agent.PassesByName() {
			names = append(names, formats.Variables(r.entry.Definition())...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// compare works out what the agent gains and loses through the pool's entry.
func (w *wirer) compare() {
	a := w.agent
	for _, r := range a.job.allRows() {
		stored := r.entry
		if r.entry != r.was { // it will be in the pool's own file
			stored = &config.Entry{Name: r.entry.Name}
		}
		switch has := r.mayUse(a.ID) && w.poolLink.offers(stored); {
		case r.denied != "" || w.own[r.server] || a.reads(r.entry):
		case has && !w.had[r.server]:
			w.gain(r.server)
		case !has && w.had[r.server]:
			w.lose(r.server)
		}
	}
	if excess := a.pastLimit(); !excess.IsZero() {
		w.warn(message.WithFix(excess, excess.Fix()))
	}
}

// write has each file's backup on record before the file changes.
func (w *wirer) write(ctx context.Context) error {
	a, j := w.agent, w.agent.job
	if j.ledger.Wirings == nil {
		j.ledger.Wirings = map[string]*wiring{}
	}
	for _, s := range a.sections {
		if _, known := a.wiring.Projects[s.project]; !known && s.inProject && w.next[s.file] != nil {
			a.wiring.Projects[s.project] = false
		}
	}
	earlier := j.ledger.Wirings[a.ID]
	for _, file := range slices.Sorted(maps.Keys(w.next)) {
		j.ledger.Wirings[a.ID] = a.wiring
		if err := w.writeFile(ctx, file); err != nil {
			if earlier == nil && len(a.wiring.Files) == 0 {
				delete(j.ledger.Wirings, a.ID)
			}
			return errors.Join(err, j.ledgerFile().Save(j.ledger))
		}
	}
	a.wiring.Merged, j.ledger.Wirings[a.ID] = w.merged, a.wiring
	return j.ledgerFile().Save(j.ledger)
}
