package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// ruleSet is never changed once it is published.
type ruleSet struct {
	all      []api.Rule
	byServer map[string][]api.Rule
	// problem says why the stored rules are unknown.
	problem error
}

func newRuleSet(rules []api.Rule) *ruleSet {
	slices.SortFunc(rules, func(a, b api.Rule) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Project, b.Project))
	})
	set := &ruleSet{all: rules, byServer: map[string][]api.Rule{}}
	for _, rule := range rules {
		set.byServer[rule.Server] = append(set.byServer[rule.Server], rule)
	}
	return set
}

func (p *Policy) holdingFor(s Server) (rules []api.Rule) {
	set := p.rules.Load()
	if set.problem != nil {
		return []api.Rule{{Server: api.AnyServer, Pattern: "*", Action: api.RuleOff}}
	}
	for _, server := range []string{s.Name, api.AnyServer} {
		for _, rule := range set.byServer[server] {
			replaced := func(own api.Rule) bool { return own.Project == s.Project && sameTarget(own, rule) }
			if !rule.Approved && s.Main != s.Project && rule.Project == s.Main && !slices.ContainsFunc(set.byServer[server], replaced) {
				rule = inherit(rule, s.Project, s.Main)
			}
			if (rule.Project == "" || rule.Project == s.Project) && p.isFor(rule, s.Agent) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// inherit gives a worktree a rule of its main checkout as its own.
func inherit(rule api.Rule, worktree, main string) api.Rule {
	if rule.Project == main && main != "" {
		rule.Project = worktree
	}
	return rule
}

// reaches is covers for a rule that may be of the other's main checkout.
func reaches(wide, narrow api.Rule) bool {
	return covers(inherit(wide, narrow.Project, config.FindCheckout(narrow.Project).Main), narrow)
}

func (p *Policy) isFor(rule api.Rule, agent string) bool {
	return rule.Agent == "" || strings.EqualFold(rule.Agent, agent) || p.AgentID != nil && strings.EqualFold(rule.Agent, p.AgentID(agent))
}

// Rules returns every rule, ordered by server, agent and pattern.
func (p *Policy) Rules() []api.Rule { return append([]api.Rule{}, p.rules.Load().all...) }

// Set stores rules. Each replaces the one with its server, agent, pattern and project; a rule for all projects
// replaces those of single projects too. An "off" also ends what was allowed for always, which was no exception to it.
func (p *Policy) Set(rules ...api.Rule) error {
	for _, rule := range rules {
		if err := validate(rule); err != nil {
			return err
		}
	}
	return p.change(func(stored []api.Rule) []api.Rule {
		for _, rule := range rules {
			if rule.Project == "" {
				stored = slices.DeleteFunc(stored, func(r api.Rule) bool { return r.Project != "" && sameTarget(r, rule) })
			}
			if rule.Action == api.RuleOff {
				stored = slices.DeleteFunc(stored, func(r api.Rule) bool { return r.Approved && reaches(p.byID(rule), p.byID(r)) })
			}
			stored = put(stored, rule)
		}
		return stored
	})
}

// byID names a rule's agent by its id, where it has one.
func (p *Policy) byID(rule api.Rule) api.Rule {
	if p.AgentID != nil && rule.Agent != "" {
		rule.Agent = cmp.Or(p.AgentID(rule.Agent), rule.Agent)
	}
	return rule
}

// Choose is Set for a person's command. An "on" that only undoes an earlier rule leaves none behind, as that would be
// an exception to wider rules that are made later.
func (p *Policy) Choose(rules ...api.Rule) error {
	before := p.Rules()
	if err := p.Set(rules...); err != nil {
		return err
	}
	after := p.Rules()
	return p.Remove(func(rule api.Rule) bool {
		undid := func(old api.Rule) bool { return old.Action != api.RuleOn && sameTarget(old, rule) && covers(rule, old) }
		restricts := func(other api.Rule) bool { return other.Action != api.RuleOn && reaches(other, rule) }
		return rule.Action == api.RuleOn && slices.Contains(rules, rule) && slices.ContainsFunc(before, undid) && !slices.ContainsFunc(after, restricts)
	})
}

// Remove deletes the rules that are chosen.
func (p *Policy) Remove(chosen func(api.Rule) bool) error {
	unwanted := slices.DeleteFunc(p.Rules(), func(rule api.Rule) bool { return !chosen(rule) })
	if len(unwanted) == 0 {
		return p.Problem()
	}
	return p.change(func(stored []api.Rule) []api.Rule {
		return slices.DeleteFunc(stored, func(rule api.Rule) bool { return slices.Contains(unwanted, rule) })
	})
}

func put(rules []api.Rule, rule api.Rule) []api.Rule {
	return append(slices.DeleteFunc(rules, func(r api.Rule) bool { return r.Project == rule.Project && sameTarget(r, rule) }), rule)
}

func sameTarget(a, b api.Rule) bool {
	return a.Server == b.Server && a.Pattern == b.Pattern && strings.EqualFold(a.Agent, b.Agent)
}

func validate(rule api.Rule) error {
	_, globErr := path.Match(rule.Pattern, "")
	switch {
	case rule.Server == "":
		return api.Fail(api.CodeInvalid, "rules.no-server")
	case !slices.Contains(strictness, rule.Action):
		return api.Fail(api.CodeInvalid, "rules.bad-action", "action", string(rule.Action))
	case rule.Pattern == "" || globErr != nil || rule.Pattern[0] == '@' && rule.Pattern != api.PatternWrites:
		return api.Fail(api.CodeInvalid, "rules.bad-pattern", "pattern", rule.Pattern)
	}
	return nil
}
