package agents

import (
	"cmp"
	"context"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// Grid says how each agent that is found or wired stands with each server of the caller's project.
func (s *Service) Grid(ctx context.Context, c Caller) (api.Grid, error) {
	j, err := s.look(ctx, c, nil)
	if err != nil {
		return api.Grid{}, err
	}
	grid := api.Grid{Agents: list[api.Agent](), Rows: list[api.GridRow]()}
	for _, a := range j.all {
		grid.Agents = append(grid.Agents, a.describe())
	}
	for _, r := range j.pool.rows(c.Root) {
		if j.pool.named(c.Root, r.entry.Name) == r {
			grid.Rows = append(grid.Rows, j.gridRow(r))
		}
	}
	return grid, nil
}

func (j *job) gridRow(r row) api.GridRow {
	described := api.GridRow{Server: r.entry.Name, Source: r.entry.Source, All: r.agents == nil, Cells: list[api.GridCell]()}
	for _, a := range j.all {
		use, _ := a.use(j.caller.Root, r)
		described.Cells = append(described.Cells, api.GridCell{Agent: a.ID, Granted: r.mayUse(a.ID), Use: use})
	}
	return described
}

// use says how the agent gets a server in a project, and by which entry of its own, if any.
func (a *agent) use(root string, r row) (api.Use, *item) {
	here := a.overriding(root)
	for _, it := range slices.Backward(a.itemsIn(root)) {
		server := cmp.Or(a.origin(it).Server, it.name)
		if it.link != nil {
			server = it.link.server
		}
		switch {
		case server != r.entry.Name:
		case a.off(it) || here != nil && a.switchedOff(here, it.name):
			return api.UseOff, it
		case it.link == nil:
			return api.UseOwn, it
		case r.entry.MayUse(it.link.agent):
			return api.UsePooled, it
		default:
			return api.UseNone, it
		}
	}
	_, rejected := a.verdict(root, r.entry.Name)
	switch l := a.poolLink(); {
	case l.offers(r.entry) && r.entry.MayUse(l.agent):
		return api.UsePooled, nil
	case !a.reads(r.entry) || here != nil && here.item(r.entry.Name) != nil:
		return api.UseNone, nil
	case rejected || !r.entry.Enabled:
		return api.UseOff, nil
	}
	return api.UseOwn, nil
}

// SetGrant lets agents use a server, or stops that. It holds at once, also for those that are connected.
func (s *Service) SetGrant(ctx context.Context, c Caller, request api.GrantRequest, granted bool) (api.GridRow, error) {
	j, end, err := s.begin(ctx, c, nil)
	if err != nil {
		return api.GridRow{}, err
	}
	defer end()
	r := j.pool.named(c.Root, request.Server)
	if r.server == nil {
		return api.GridRow{}, api.Fail(api.CodeNotFound, "agents.no-such-server", "name", request.Server)
	}
	ids, err := grantees(request.Agents)
	switch {
	case err != nil:
		return api.GridRow{}, err
	case ids == nil && granted:
		r.agents = nil
		j.pool.choose(r.server, "agents", config.AllAgents)
	case ids == nil:
		j.pool.setAgents(r.server, nil)
	}
	for _, id := range ids {
		if granted {
			j.pool.grant(r.server, id)
		} else {
			j.pool.revoke(r.server, id)
		}
	}
	if _, err := j.pool.save(ctx, ""); err != nil {
		return api.GridRow{}, err
	}
	for _, a := range j.changeable() {
		if granted && (ids == nil || slices.Contains(ids, a.ID)) && slices.Contains(a.removed(), r.server) {
			if err := a.offerAgain(ctx, r.server); err != nil {
				return api.GridRow{}, err
			}
		}
	}
	if j, err = s.look(ctx, c, nil); err != nil {
		return api.GridRow{}, err
	} else if r = j.pool.named(c.Root, request.Server); r.server == nil {
		return api.GridRow{}, api.Fail(api.CodeNotFound, "agents.no-such-server", "name", request.Server)
	}
	return j.gridRow(r), nil
}

// grantees returns the agents' ids, or nil for all.
func grantees(typed []string) (ids []string, err error) {
	if len(typed) == 0 {
		return nil, api.Fail(api.CodeInvalid, "agents.no-grantee")
	}
	ids, err = idsOf(slices.DeleteFunc(slices.Clone(typed), func(name string) bool { return name == config.AllAgents }))
	if len(ids) < len(typed) {
		return nil, err
	}
	return ids, nil
}

// offerAgain stops the pool's entry from leaving out a server whose own entry the user has removed.
func (a *agent) offerAgain(ctx context.Context, s *server) error {
	a.forget(s)
	it, d, name := a.poolItem(), newDraft(a), s.entry.Name
	if err := a.job.ledgerFile().Save(a.job.ledger); err != nil || it == nil || !slices.Contains(it.link.except, name) {
		return err
	}
	l := *it.link
	l.agent, l.except = a.ID, slices.DeleteFunc(slices.Clone(l.except), func(other string) bool { return other == name })
	d.set(it.section, it.name, a.Relink(it.raw, l.line(), nil))
	if err := d.finish(); err != nil {
		return err
	}
	return a.job.replace(ctx, d.next[it.section.file])
}
