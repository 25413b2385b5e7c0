package daemon

import (
	"context"
	"maps"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/servers/control"
	"mcpool/backend/internal/servers/policy"
)

func (d *daemon) routeTools() {
	handle(d, api.ListRules, plain(d.listRules))
	handle(d, api.SetRules, plain(d.setRules))
	handle(d, api.RemoveRules, plain(d.removeRules))
	handle(d, api.GetEffects, plain(d.effects))
	handle(d, api.ResetRules, func(context.Context, api.None) (api.None, error) {
		defer d.hub.RulesChanged()
		return api.None{}, d.policy.Reset()
	})
	handle(d, api.GetToolSwitches, func(_ context.Context, ref api.ServerRef) ([]api.ToolSwitch, error) {
		if _, _, err := d.findServer(ref); err != nil {
			return nil, err
		}
		return asSwitches(d.listRules(ref))
	})
	handle(d, api.SwitchTools, func(_ context.Context, in api.SwitchToolsRequest) ([]api.ToolSwitch, error) {
		request := api.RulesRequest{ServerRef: in.ServerRef, Patterns: in.Tools, Action: api.RuleOff, Everywhere: in.Everywhere}
		if in.On {
			request.Action = api.RuleOn
		}
		return asSwitches(d.setRules(request))
	})
	handle(d, api.ReviewTools, func(_ context.Context, ref api.ServerRef) (api.ToolReview, error) {
		found, server, err := d.findServer(ref)
		if err != nil {
			return api.ToolReview{}, err
		}
		review := d.policy.Review(server, found.Changed, found.Masker)
		review.Withheld = d.registry.Settings().WithholdChangedTools
		return review, nil
	})
	handle(d, api.AcceptTools, func(_ context.Context, in api.AcceptToolsRequest) (api.None, error) {
		found, server, err := d.findServer(in.ServerRef)
		if err != nil {
			return api.None{}, err
		}
		defer d.hub.RulesChanged()
		return api.None{}, d.policy.Accept(server, found.Changed, in.Digest, found.Masker)
	})
}

// findServer also returns the server as the policy names it.
func (d *daemon) findServer(ref api.ServerRef) (control.Resolved, policy.Server, error) {
	found, err := d.servers.Resolve(ref)
	if err != nil {
		return found, policy.Server{}, err
	}
	return found, policy.Server{Project: found.Project, Main: config.FindCheckout(found.Project).Main, File: found.Row.Entry.File, Name: found.Row.Entry.Name}, nil
}

func (d *daemon) effects(in api.EffectsRequest) (map[string]api.Rule, error) {
	found, server, err := d.findServer(in.ServerRef)
	server.Agent = in.Agent
	effects := map[string]api.Rule{}
	for _, c := range found.Catalogs {
		maps.Copy(effects, d.policy.Effects(server, c))
	}
	return effects, err
}

func (d *daemon) projectOf(from api.Origin) (string, error) {
	listed, err := d.status.List(from)
	return listed.Project, err
}

func (d *daemon) listRules(ref api.ServerRef) ([]api.Rule, error) {
	project, err := d.projectOf(ref.Origin)
	if err != nil {
		return nil, err
	}
	holding := []string{"", project, config.FindCheckout(project).Main}
	return slices.DeleteFunc(d.policy.Rules(), func(rule api.Rule) bool {
		return !slices.Contains(holding, rule.Project) || ref.Name != "" && ref.Name != api.AnyServer && rule.Server != ref.Name && rule.Server != api.AnyServer
	}), d.policy.Problem()
}

func (d *daemon) setRules(in api.RulesRequest) ([]api.Rule, error) {
	project, err := d.projectOf(in.Origin)
	if err == nil && in.Name != api.AnyServer {
		err = d.checkToolNames(in)
	}
	if err != nil {
		return nil, err
	}
	if in.Everywhere {
		project = ""
	}
	var rules []api.Rule
	for _, pattern := range in.Patterns {
		rules = append(rules, api.Rule{Server: in.Name, Pattern: pattern, Action: in.Action, Project: project, Agent: in.Agent})
	}
	defer d.hub.RulesChanged()
	if err := d.policy.Choose(rules...); err != nil {
		return nil, err
	}
	return d.listRules(in.ServerRef)
}

// checkToolNames refuses a tool that the server is known to lack: a typing error would leave the real one on.
func (d *daemon) checkToolNames(in api.RulesRequest) error {
	found, server, err := d.findServer(in.ServerRef)
	if err != nil || len(found.Catalogs) == 0 {
		return err
	}
	for _, name := range in.Patterns {
		listed := slices.ContainsFunc(found.Catalogs, func(c *catalog.Catalog) bool {
			return slices.ContainsFunc(c.Tools, func(tool catalog.Item) bool { return tool.Name == name })
		})
		ruled := slices.ContainsFunc(d.policy.Rules(), func(rule api.Rule) bool { return rule.Server == server.Name && rule.Pattern == name })
		if policy.IsName(name) && !listed && !ruled {
			return api.Fail(api.CodeNotFound, "rules.no-such-tool", "server", server.Name, "tool", name)
		}
	}
	return nil
}

// removeRules does not look the server up, so that the rules of one that is gone can be removed too.
func (d *daemon) removeRules(in api.RulesRequest) ([]api.Rule, error) {
	project, err := d.projectOf(in.Origin)
	if err != nil {
		return nil, err
	}
	chosen := func(rule api.Rule) bool {
		return rule.Server == in.Name && strings.EqualFold(rule.Agent, in.Agent) && (in.Everywhere || rule.Project == project) &&
			(len(in.Patterns) == 0 || slices.Contains(in.Patterns, rule.Pattern))
	}
	if !slices.ContainsFunc(d.policy.Rules(), chosen) && d.policy.Problem() == nil {
		if project = config.FindCheckout(project).Main; slices.ContainsFunc(d.policy.Rules(), chosen) {
			return nil, api.Fail(api.CodeConflict, "rules.of-main-checkout", "project", environ.ShellQuote(project))
		}
		return nil, api.Fail(api.CodeNotFound, "rules.no-such-rule")
	}
	defer d.hub.RulesChanged()
	if err := d.policy.Remove(chosen); err != nil {
		return nil, err
	}
	return d.listRules(in.ServerRef)
}

// asSwitches keeps the rules that switch one tool for all agents. A project's own follows the one that it outranks.
func asSwitches(rules []api.Rule, err error) ([]api.ToolSwitch, error) {
	switches := []api.ToolSwitch{}
	for _, rule := range rules {
		if rule.Agent == "" && rule.Server != api.AnyServer && policy.IsName(rule.Pattern) {
			switches = slices.DeleteFunc(switches, func(s api.ToolSwitch) bool { return s.Tool == rule.Pattern })
			switches = append(switches, api.ToolSwitch{Tool: rule.Pattern, On: rule.Action != api.RuleOff, Everywhere: rule.Project == ""})
		}
	}
	return switches, err
}
