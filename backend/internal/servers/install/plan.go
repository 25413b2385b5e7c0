package install

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/mcpregistry"
	"mcpool/backend/internal/servers/sandbox"
	"mcpool/backend/message"
)

// plan is all that a request comes to. Making one changes nothing.
type plan struct {
	api.InstallPlan
	root string
	// add saves the entry, whose secrets are references to those in secrets or in the keychain.
	add     api.AddRequest
	secrets map[string]string
	receipt receipt
	// replaces is the server that an update moves.
	replaces *installed
}

// Plan says what Install would do.
func (s *Service) Plan(ctx context.Context, request api.InstallRequest) (api.InstallPlan, error) {
	p, err := s.plan(ctx, request, s.registry(request.Origin))
	if err != nil {
		return api.InstallPlan{}, err
	}
	return p.InstallPlan, nil
}

func (s *Service) plan(ctx context.Context, request api.InstallRequest, from mcpregistry.Registry) (_ *plan, err error) {
	p := &plan{InstallPlan: api.InstallPlan{Ways: []api.Way{}, Inputs: []api.Input{}, Risks: []string{}, Access: []message.Message{}}}
	if p.root, err = config.FindProject(request.Dir, s.Dirs); err != nil {
		return nil, err
	}
	if request.Update != "" {
		err = s.planUpdate(ctx, request, from, p)
	} else {
		err = s.planNew(ctx, request, from, p)
	}
	if err != nil {
		return nil, err
	}
	p.add.Origin, p.add.Name, p.add.Secrets = request.Origin, p.As, api.SecretsLiteral
	p.add.Global, p.add.Own, p.add.Private = p.Global, p.Global, !p.Global
	if p.Obstacle == nil && p.missing() == nil {
		_, err := s.Editor.Draft(p.add)
		p.obstruct(err)
	}
	p.Digest = state.Digest(string(p.add.Entry), string(encode([]any{p.As, p.Global, p.root, p.add.Digest, p.Listing.Version})))
	return p, nil
}

func (s *Service) planNew(ctx context.Context, request api.InstallRequest, from mcpregistry.Registry, p *plan) error {
	found, err := findSource(ctx, from, request.Name)
	if err != nil {
		return err
	}
	p.As, p.Global = cmp.Or(request.As, found.shortName()), request.Global || p.root == ""
	p.obstruct(s.checkFree(p))
	chosen, paths, err := s.fill(p, found, request, answers{})
	if err != nil {
		return err
	}
	entry := struct {
		recipe
		Sandbox any `json:"sandbox,omitempty"`
	}{recipe: p.receipt.Recipe}
	p.Runs, p.Risks = entry.String(), append(p.Risks, p.receipt.Risks...)
	if s.confine(ctx, p, found, chosen.kind, request.Sandbox, paths); p.Sandbox && len(paths) > 0 {
		for i := range paths {
			paths[i] = written(paths[i])
		}
		entry.Sandbox = map[string][]string{"write": paths}
	} else if p.Sandbox {
		entry.Sandbox = true
	}
	p.add.Entry = encode(entry)
	return nil
}

// checkFree refuses any name that is in use here, since one entry would hide the other.
func (s *Service) checkFree(p *plan) error {
	rows := s.Config.Effective(p.root).Rows
	if i := slices.IndexFunc(rows, func(row registry.Row) bool { return row.Entry.Name == p.As }); i >= 0 {
		return api.Fail(api.CodeConflict, "install.name-taken", "name", p.As, "file", rows[i].Entry.File)
	}
	return nil
}

// fill chooses a way and fills its blanks. It returns the paths that the user has named.
func (s *Service) fill(p *plan, found source, request api.InstallRequest, earlier answers) (_ way, paths []string, err error) {
	env := s.Environment(request.Env)
	chosen, offered, err := chooseWay(found.ways(), request.Via, env)
	if err != nil {
		return chosen, nil, err
	}
	program, unusable := chosen.program(env)
	f := &form{
		given: request.Values, earlier: earlier, dir: request.Dir, home: s.Dirs.User,
		answers: answers{Values: map[string]string{}}, secrets: map[string]string{},
	}
	built := build(chosen, program, f)
	var keys []string
	for _, input := range f.inputs {
		keys = append(keys, input.Key)
	}
	for _, key := range sortedKeys(request.Values) {
		if request.Values[key] != "" && !slices.Contains(keys, key) {
			f.fail(api.Fail(api.CodeInvalid, "install.no-such-input", "key", key, "keys", keys))
		}
	}
	p.Listing, p.Via, p.Ways, p.Inputs = found.listing(), chosen.id, offered, append(p.Inputs, f.inputs...)
	p.Obstacle, p.secrets = cmp.Or(unusable, p.Obstacle, f.problem), f.secrets
	p.receipt = receipt{Source: found.Server.Name, release: release{
		Version: found.Server.Version, Via: chosen.id, Recipe: built.recipe, Answers: f.answers, Risks: built.risks,
	}}
	if chosen.kind != kindRemote {
		p.receipt.Package = chosen.target()
	}
	return chosen, f.paths, nil
}

// confine decides on the sandbox, and says what the server may then do.
func (s *Service) confine(ctx context.Context, p *plan, found source, kind string, wanted *bool, paths []string) {
	var cannot error
	switch kind {
	case kindRemote:
		cannot = message.Error("install.access-remote", "host", mcpregistry.Clip(hostOf(p.receipt.Recipe.URL)))
	case kindOCI:
		cannot = message.Error("install.access-container")
	default:
		cannot = sandbox.Available(ctx)
	}
	suits := found.known == nil || !found.known.Unconfined
	p.CanSandbox, p.Sandbox = cannot == nil, cannot == nil && *cmp.Or(wanted, &suits)
	if cannot != nil && wanted != nil && *wanted {
		p.obstruct(api.Fail(api.CodeUnavailable, "install.cannot-confine", "cause", cannot))
	}
	switch {
	case p.Sandbox:
		p.Access = sandbox.Describe(&config.Sandbox{Write: slices.Clone(paths), Network: true})
	case kind == kindRemote || kind == kindOCI:
		p.Access = []message.Message{message.Of(cannot)}
	case cannot != nil:
		p.Access = append(sandbox.Describe(nil), message.New("install.access-no-sandbox", "cause", cannot))
	case !suits && wanted == nil:
		p.Access = append(sandbox.Describe(nil), message.New("install.access-needs-more"))
	default:
		p.Access = sandbox.Describe(nil)
	}
}

func (p *plan) obstruct(err error) {
	if err != nil && p.Obstacle == nil {
		p.Obstacle = api.Failure(err)
	}
}

// missing returns the keys of the required inputs that have no value.
func (p *plan) missing() (keys []string) {
	for _, input := range p.Inputs {
		if input.Missing {
			keys = append(keys, input.Key)
		}
	}
	return keys
}

// encode leaves & and < as they are, for whoever reads the config file.
func encode(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only texts, and lists and maps of them
	return json.RawMessage(strings.TrimSpace(text.String()))
}
