package daemon

import (
	"context"

	"mcpool/backend/api"
	"mcpool/backend/client"
	"mcpool/backend/internal/agents"
	"mcpool/backend/internal/platform/autostart"
	"mcpool/backend/internal/platform/environ"
)

func (d *daemon) routeAgents() {
	handle(d, api.ListAgents, func(ctx context.Context, from api.Origin) ([]api.Agent, error) {
		return asCaller(d, from, func(c agents.Caller) ([]api.Agent, error) { return d.agents.List(ctx, c) })
	})
	handle(d, api.GetGrid, func(ctx context.Context, from api.Origin) (api.Grid, error) {
		return asCaller(d, from, func(c agents.Caller) (api.Grid, error) { return d.agents.Grid(ctx, c) })
	})
	for route, granted := range map[api.Call[api.GrantRequest, api.GridRow]]bool{api.Grant: true, api.Revoke: false} {
		handle(d, route, func(ctx context.Context, in api.GrantRequest) (api.GridRow, error) {
			return asCaller(d, in.Origin, func(c agents.Caller) (api.GridRow, error) { return d.agents.SetGrant(ctx, c, in, granted) })
		})
	}
	handle(d, api.Import, func(ctx context.Context, in api.ImportRequest) (api.ImportPlan, error) {
		return asCaller(d, in.Origin, func(c agents.Caller) (api.ImportPlan, error) { return d.agents.Import(ctx, c, in) })
	})
	handle(d, api.UndoImport, func(ctx context.Context, in api.UndoImportRequest) (api.ImportPlan, error) {
		return asCaller(d, api.Origin{}, func(c agents.Caller) (api.ImportPlan, error) { return d.agents.UndoImport(ctx, c, in) })
	})
	handle(d, api.Adopt, d.adopt)
	handle(d, api.WireMany, d.wire)
	handle(d, api.UnwireMany, d.unwire)
	handle(d, api.Leave, d.leaveAgents)
	handle(d, api.Wire, func(ctx context.Context, in api.WireRequest) (api.WirePlan, error) {
		in.Agent, in.Agents = "", []string{in.Agent}
		return onlyAgent(d.wire(ctx, in))
	})
	handle(d, api.Unwire, func(ctx context.Context, in api.UnwireRequest) (api.WirePlan, error) {
		in.Agent, in.Agents = "", []string{in.Agent}
		return onlyAgent(d.unwire(ctx, in))
	})
}

func (d *daemon) adopt(ctx context.Context, in api.AdoptRequest) (api.AgentsPlan, error) {
	return asCaller(d, in.Origin, func(c agents.Caller) (plan api.AgentsPlan, err error) {
		if in.Executable, err = executableOr(in.Executable); err != nil {
			return plan, err
		}
		return d.agents.Adopt(ctx, c, in)
	})
}

func (d *daemon) wire(ctx context.Context, in api.WireRequest) (api.AgentsPlan, error) {
	return asCaller(d, in.Origin, func(c agents.Caller) (plan api.AgentsPlan, err error) {
		if in.Executable, err = executableOr(in.Executable); err != nil {
			return plan, err
		}
		return d.agents.Wire(ctx, c, in)
	})
}

func (d *daemon) unwire(ctx context.Context, in api.UnwireRequest) (api.AgentsPlan, error) {
	return asCaller(d, in.Origin, func(c agents.Caller) (api.AgentsPlan, error) { return d.agents.Unwire(ctx, c, in) })
}

func (d *daemon) leaveAgents(ctx context.Context, in api.UnwireRequest) (api.AgentsPlan, error) {
	plan, err := asCaller(d, in.Origin, func(c agents.Caller) (api.AgentsPlan, error) { return d.agents.Leave(ctx, c, in) })
	if err == nil && !in.DryRun && len(plan.Problems) == 0 && autostart.Enabled(d.dirs) {
		err = autostart.Disable(d.dirs)
	}
	return plan, err
}

func executableOr(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	return client.Executable()
}

func onlyAgent(plan api.AgentsPlan, err error) (api.WirePlan, error) {
	if err != nil {
		return api.WirePlan{}, err
	}
	return plan.Agents[0], nil
}

func asCaller[Out any](d *daemon, from api.Origin, serve func(agents.Caller) (Out, error)) (out Out, err error) {
	caller, err := d.caller(from)
	if err != nil {
		return out, err
	}
	return serve(caller)
}

func (d *daemon) caller(from api.Origin) (agents.Caller, error) {
	listed, err := d.status.List(from)
	caller := agents.Caller{Root: listed.Project, Env: environ.Merge(d.login.Env(), from.Env, nil), Tools: map[string]int{}}
	for _, server := range listed.Servers {
		if server.State != api.StateDisabled && server.State != api.StateBlocked {
			caller.Tools[server.Name] = server.Tools
		}
	}
	return caller, err
}

// agentFindings has none where the origin is no folder, which doctor reports itself.
func (d *daemon) agentFindings(from api.Origin) []api.Finding {
	caller, err := d.caller(from)
	if err != nil {
		return nil
	}
	return d.agents.Findings(context.Background(), caller)
}

func (d *daemon) introduced(clientName string) {
	if err := d.agents.Connected(clientName); err != nil {
		d.log.Warn("cannot note that an agent connected", "error", err)
	}
}
