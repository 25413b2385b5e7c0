package agents

import "slices"

// complete reports whether all of the agent's files could be read.
func (a *agent) complete() bool {
	return !slices.ContainsFunc(a.files(), func(file string) bool { return a.job.faults[file] != nil })
}

// removed returns the servers that are granted to the agent although the user has since removed its entry for them. That
// it had one shows in the ledger, or in what the pool's entry leaves out.
func (a *agent) removed() (servers []*server) {
	if !a.complete() {
		return nil
	}
	add := func(r row) {
		if r.server != nil && r.was != nil && r.mayUse(a.ID) && !a.reads(r.was) && !a.hasEntryFor(r.was.Name) {
			addOnce(&servers, r.server)
		}
	}
	for _, o := range a.job.ledger.Origins {
		if o.Agent == a.ID && !a.wiring.Merged && slices.Contains(a.job.everywhere(), o.Project) {
			add(a.job.pool.named(o.Project, o.Server))
		}
	}
	if l := a.poolLink(); l != nil {
		for _, r := range a.job.allRows() {
			if slices.Contains(l.except, r.entry.Name) {
				add(r)
			}
		}
	}
	return servers
}

func (a *agent) hasEntryFor(server string) bool {
	return slices.ContainsFunc(a.items(), func(it *item) bool {
		if it.link != nil {
			return it.link.server == server
		}
		return it.name == server || a.origin(it).Server == server
	})
}

// forget drops the record of the agent's entries for a server, so that a later grant lasts.
func (a *agent) forget(s *server) {
	a.job.ledger.Origins = slices.DeleteFunc(a.job.ledger.Origins, func(o origin) bool { return o.Agent == a.ID && o.Server == s.entry.Name })
}
