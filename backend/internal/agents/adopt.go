package agents

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// Adopt imports from the agents and wires them, behind one preview.
func (s *Service) Adopt(ctx context.Context, c Caller, request api.AdoptRequest) (api.AgentsPlan, error) {
	return s.wire(ctx, c, api.WireRequest{
		Confirmation: request.Confirmation, Agents: request.Agents, ProjectFiles: request.ProjectFiles, Executable: request.Executable,
	}, &request)
}

// Wire points agents at the pool, for the servers that it has already.
func (s *Service) Wire(ctx context.Context, c Caller, request api.WireRequest) (api.AgentsPlan, error) {
	return s.wire(ctx, c, request, nil)
}

func (s *Service) wire(ctx context.Context, c Caller, request api.WireRequest, adopt *api.AdoptRequest) (plan api.AgentsPlan, err error) {
	if !filepath.IsAbs(request.Executable) {
		return plan, api.Fail(api.CodeInvalid, "agents.relative-program", "path", request.Executable)
	}
	chosen := named(request.Agent, request.Agents)
	j, end, err := s.begin(ctx, c, chosen)
	if err != nil {
		return plan, err
	}
	defer end()
	plan.Digest = j.digest()
	if err := cmp.Or(j.checkWritable(chosen != nil), confirm(request.Confirmation, plan.Digest)); err != nil {
		return plan, err
	}
	var wirers []*wirer
	for _, a := range j.changeable() {
		if c.Root != "" {
			if a.wiring.Projects[c.Root] = a.wiring.Projects[c.Root] || request.ProjectFiles; request.ProjectFiles {
				a.unshare(c.Root)
			}
		}
		w, err := newWirer(ctx, a, lastingPath(request.Executable, c.Env), request.Merged || adopt != nil && a.wiring.Merged)
		if err != nil {
			return plan, err
		}
		wirers = append(wirers, w)
	}
	secrets := api.SecretsToKeychain
	if adopt != nil {
		secrets = cmp.Or(adopt.Secrets, secrets)
		j.planTrust()
		if err := j.planImport(ctx, adopt.Skip, (*agent).stays); err != nil {
			return plan, err
		}
	}
	var drafts []*draft
	for _, w := range wirers {
		if err := w.plan(ctx, adopt != nil); err != nil {
			return plan, err
		}
		drafts = append(drafts, w.draft)
	}
	for _, w := range wirers { // one agent's wiring may grant a server or move it
		w.compare()
	}
	if plan = j.describe(plan.Digest, drafts); request.DryRun {
		return plan, nil
	}
	if err := j.saveTrust(); err != nil {
		return plan, err
	} else if err := j.savePool(ctx, secrets); err != nil {
		return plan, err
	}
	for _, w := range wirers {
		err = cmp.Or(err, w.write(ctx))
	}
	return plan, err
}

func (j *job) describe(digest string, drafts []*draft) api.AgentsPlan {
	plan := api.AgentsPlan{
		Servers: j.imported(), Trusts: list[api.AdoptedTrust](), Agents: list[api.WirePlan](), Problems: j.problems(),
		Changes: len(j.pool.changed) > 0 || len(j.trusts) > 0, Digest: digest,
	}
	for _, t := range j.trusts {
		plan.Trusts = append(plan.Trusts, t.AdoptedTrust)
	}
	for _, d := range drafts {
		d.Digest = digest
		plan.Agents, plan.Changes = append(plan.Agents, d.WirePlan), plan.Changes || len(d.Files) > 0
	}
	return plan
}

// adoptedTrust is trust that the pool takes over from an agent.
type adoptedTrust struct {
	api.AdoptedTrust
	entries []*config.Entry
}

// planTrust trusts the projects that an agent trusts, since its servers run there today. Of a project's own servers it
// approves only those that the agent's user has, and keeps them for the agents that had them.
func (j *job) planTrust() {
	for _, root := range j.roots {
		project := j.pool.project(root)
		trusting := slices.DeleteFunc(j.changeable(), func(a *agent) bool { return !a.trusts(root) })
		if len(trusting) == 0 || !project.trusted && slices.Contains(j.ledger.Trusted, root) {
			continue
		}
		t := adoptedTrust{AdoptedTrust: api.AdoptedTrust{Project: root, Agent: trusting[0].Name, Entries: list[api.TrustEntry]()}}
		for _, shown := range j.registry.Review(root).Entries {
			i := slices.IndexFunc(project.rows, func(r row) bool { return r.entry.File == shown.File && r.entry.Name == shown.Name })
			if i < 0 || shown.Approval != api.ApprovalNew || project.rows[i].denied != api.StateBlocked {
				continue
			}
			r := &project.rows[i]
			if approver := slices.IndexFunc(trusting, func(a *agent) bool { return a.approves(root, *r) }); approver >= 0 {
				t.Agent, t.Entries, t.entries, r.denied = trusting[approver].Name, append(t.Entries, shown), append(t.entries, r.entry), ""
				j.keepForReaders(r.server)
			}
		}
		if !project.trusted || t.entries != nil {
			project.trusted, j.trusts = true, append(j.trusts, t)
		}
	}
}

func (a *agent) approves(root string, r row) bool {
	approved, _ := a.verdict(root, r.entry.Name)
	return approved && a.reads(r.entry) && a.poolFileItem(r, &section{project: root}).Obstacle.IsZero()
}

func (j *job) keepForReaders(s *server) {
	var readers []string
	for _, a := range j.all {
		if a.reads(s.entry) {
			readers = append(readers, a.ID)
		}
	}
	if j.editor.Choices(s.entry)["agents"] == nil && s.agents == nil {
		j.pool.setAgents(s, readers)
	}
}

func (j *job) saveTrust() error {
	for _, t := range j.trusts {
		if err := j.registry.TrustOnly(t.Project, t.entries); err != nil {
			return err
		}
		addOnce(&j.ledger.Trusted, t.Project)
	}
	return nil
}
