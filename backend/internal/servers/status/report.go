package status

import (
	"cmp"
	"slices"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/pool"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/internal/servers/session"
	"mcpool/backend/message"
)

// report describes one project.
type report struct {
	*Reporter
	snap     session.Snapshot
	measured bool
	// users holds the connected sessions that are offered each instance.
	users map[pool.Key][]string
	rows  []*row
}

type row struct {
	api.Server
	// server is the entry as the viewer would run it, and lead as it is run.
	server, lead *resolve.Server
	// live holds what Instances describes.
	live []session.Instance
}

// Project reports on a snapshot.
func (r *Reporter) Project(snap session.Snapshot) api.Project { return r.report(snap, true).project() }

// Server reports on one entry of a snapshot.
func (r *Reporter) Server(snap session.Snapshot, s *resolve.Server) api.Server {
	return r.begin(snap, true).describe(s).Server
}

func (r *Reporter) begin(snap session.Snapshot, measured bool) *report {
	p := &report{Reporter: r, snap: snap, measured: measured, users: map[pool.Key][]string{}}
	for _, s := range snap.Sessions {
		for _, server := range s.Offered {
			p.users[server.Key] = append(p.users[server.Key], s.ID)
		}
	}
	return p
}

func (r *Reporter) report(snap session.Snapshot, measured bool) *report {
	p := r.begin(snap, measured)
	for _, server := range slices.Concat(snap.Hosted(), snap.Servers) {
		p.rows = append(p.rows, p.describe(server))
	}
	return p
}

func (p *report) project() api.Project {
	project := api.Project{
		Project: p.snap.Config.Root, Trusted: p.snap.Config.Trusted, Servers: []api.Server{},
		Problems: append(append([]api.Problem{}, p.snap.Config.Problems...), p.hub.StoreProblems()...),
	}
	for _, row := range p.rows {
		project.Servers = append(project.Servers, row.Server)
	}
	return project
}

func (p *report) describe(s *resolve.Server) *row {
	entry := s.Entry
	r := &row{server: s, lead: p.snap.AsRun(s), Server: api.Server{
		Name: entry.Name, Source: entry.Source, File: entry.File, Line: entry.Line, Target: entry.Target(), Session: s.HostSession(),
		Transport: entry.Transport, Startup: cmp.Or(entry.Startup, "auto"), Confined: entry.Sandbox != nil, Instances: []api.Instance{},
	}}
	for _, hidden := range s.Hides {
		r.Hides = append(r.Hides, hidden.File)
	}

	// The row speaks for its liveliest instance, which may be one that an agent can run and the viewer cannot.
	var liveliest session.Instance
	var shared []*resolve.Server
	for _, instance := range p.snap.InstancesOf(s) {
		plan := session.PlanOf(instance)
		r.SharedBy += len(p.users[instance.Key])
		if instance.Phase == pool.Starting || instance.Process != nil {
			r.live, r.Instances = append(r.live, instance), append(r.Instances, p.describeInstance(instance))
		}
		if !plan.PerSession() && len(p.users[instance.Key]) > 0 {
			shared = append(shared, plan)
		}
		if !instance.Retired && s.Denied == "" && liveliness(instance) > liveliness(liveliest) {
			liveliest, r.lead = instance, plan
		}
	}
	r.MaxConcurrentCalls, r.Displaced, r.SplitBy = s.Limit, p.hub.Resolver.Displaced(r.lead), resolve.SplitBy(shared)
	// The plan of a first start is older than the install.
	r.Version, r.Floating = cmp.Or(r.lead.Installed().Version, s.Installed().Version), r.lead.Installed().Floating
	r.explainSharing()
	p.condition(r, liveliest)
	if catalogs := p.hub.Catalogs(p.snap, s); len(catalogs) > 0 {
		withheld := p.hub.Policy.Withheld(session.PolicyName(s, ""), catalogs[0], p.hub.WithholdsChanged(s))
		for _, tool := range catalogs[0].Tools {
			if withheld[tool.Name].IsZero() {
				r.Tools++
				r.ContextTokens += catalog.EstimateTokens(tool)
			}
		}
	}
	return r
}

func liveliness(instance session.Instance) int {
	if rank := slices.Index([]pool.Phase{pool.Failed, pool.Starting, pool.Running}, instance.Phase); rank >= 0 {
		return 2 + rank
	}
	return min(len(instance.ColdFor), 1) // having a reason beats having none
}

func (p *report) condition(r *row, instance session.Instance) {
	err := r.lead.Err
	if err == nil && instance.Phase == pool.Failed {
		err = instance.Err
	}
	switch _, ended := launch.StopReason(instance.ColdFor); {
	case err != nil:
		t := p.hub.Starter.Diagnose(r.lead, err)
		r.State, r.Reason, r.Summary, r.Action = t.State, t.Reason, t.Summary, t.Action
	case instance.Phase == pool.Running:
		r.State = api.StateConnected
	case instance.Phase == pool.Starting && instance.Err != nil:
		r.State, r.Reason = api.StateConnecting, message.New("status.trying-again", "cause", launch.Summary(instance.Err))
	case instance.Phase == pool.Starting:
		r.State = api.StateConnecting
	case !ended.IsZero() && instance.ColdFor != pool.Probed:
		r.State, r.Reason = api.StateCold, message.New("status.starts-again", "reason", ended)
	case r.lead.Eager():
		r.State, r.Reason = api.StateCold, message.New("status.starts-with-session")
	default:
		r.State, r.Reason = api.StateCold, message.New("status.starts-on-call")
	}
}

func (p *report) describeInstance(instance session.Instance) api.Instance {
	described := api.Instance{
		Session: session.PlanOf(instance).SessionName(), State: api.StateConnecting, Sessions: append([]string{}, p.users[instance.Key]...),
		InFlight: instance.InFlight, Queued: instance.Queued, Tasks: instance.Use.Tasks, Leased: instance.Leased, Retiring: instance.Retired,
		StartedAt: unixMilli(instance.StartedAt), RecycleAt: unixMilli(instance.RecycleAt),
	}
	running := instance.Process
	if running == nil {
		return described
	}
	if instance.Phase != pool.Starting {
		described.State = api.StateConnected
	}
	usage := p.usageOf(instance)
	described.Retiring = described.Retiring || instance.Phase == pool.Ending
	described.PID, described.Protocol, described.Environment = running.PID(), running.Conn.Protocol(), running.Server.Caller.Session
	described.Version = running.Version
	described.MemoryBytes, described.CPUPercent, described.Processes = usage.MemoryBytes, usage.CPUPercent, usage.Processes
	return described
}

func (p *report) usageOf(instance session.Instance) proctree.Usage {
	if !p.measured || instance.Process == nil {
		return proctree.Usage{}
	}
	return p.usage.of(instance.Process.Tree())
}

func unixMilli(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
