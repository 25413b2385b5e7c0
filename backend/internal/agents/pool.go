package agents

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/keychain"
	"mcpool/backend/message"
)

// pool is the pool's servers as a job finds them, with the changes that it plans.
type pool struct {
	*Service
	projects map[string]*project
	servers  map[[2]string]*server
	// changed holds, in order, the servers to add or to change.
	changed []*server
}

type project struct {
	// main is the checkout whose private servers it has.
	main    string
	trusted bool
	// unsure says that a config file cannot be read, so that a server may be missing.
	unsure bool
	rows   []row
}

// row is a server in one project.
type row struct {
	*server
	denied api.State
}

type server struct {
	// entry is as it will be, but for the choices. was is nil for a new server.
	entry, was *config.Entry
	// root is a project that has it, and empty for a global one.
	root string
	// agents is nil for all.
	agents  []string
	choices map[string]any
	// value is the definition with the keychain's values in place, once that has been read.
	value *config.Definition
	// lost names the secrets that the keychain lacks.
	lost []string
}

func newPool(s *Service) *pool {
	return &pool{Service: s, projects: map[string]*project{}, servers: map[[2]string]*server{}}
}

func (p *pool) project(root string) *project {
	if p.projects[root] != nil {
		return p.projects[root]
	}
	effective := p.registry.Effective(root)
	found := &project{main: config.FindCheckout(root).Main, trusted: effective.Trusted}
	found.unsure = slices.ContainsFunc(effective.Problems, func(problem api.Problem) bool { return problem.Server == "" && !problem.Warning })
	for _, r := range effective.Rows {
		key := [2]string{r.Entry.SecretFile(), r.Entry.Name}
		if p.servers[key] == nil {
			p.servers[key] = &server{entry: r.Entry, was: r.Entry, agents: r.Entry.Agents, choices: map[string]any{}}
			if r.Entry.Source != config.SourceGlobal {
				p.servers[key].root = root
			}
		}
		found.rows = append(found.rows, row{p.servers[key], r.Denied})
	}
	p.projects[root] = found
	return found
}

// rows returns a project's servers, the new ones included. Of two namesakes, the higher comes first.
func (p *pool) rows(root string) []row {
	rows := slices.Clone(p.project(root).rows)
	for _, s := range p.changed {
		if s.was == nil && (s.root == "" || p.project(s.root).main == p.project(root).main) {
			rows = append(rows, row{server: s})
		}
	}
	return rows
}

// named returns a row with no server where there is none.
func (p *pool) named(root, name string) row {
	for _, r := range p.rows(root) {
		if r.entry.Name == name {
			return r
		}
	}
	return row{}
}

func (s *server) mayUse(id string) bool { return s.agents == nil || slices.Contains(s.agents, id) }

func (p *pool) choose(s *server, key string, value any) {
	s.choices[key] = value
	addOnce(&p.changed, s)
}

func (p *pool) setAgents(s *server, ids []string) {
	s.agents = list(slices.Compact(slices.Sorted(slices.Values(ids)))...)
	p.choose(s, "agents", s.agents)
}

func (p *pool) grant(s *server, id string) {
	if !s.mayUse(id) {
		p.setAgents(s, append(slices.Clip(s.agents), id))
	}
}

func (p *pool) revoke(s *server, id string) {
	if ids := s.agents; s.mayUse(id) {
		if ids == nil {
			ids = formats.IDs()
		}
		p.setAgents(s, slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other == id }))
	}
}

// rewrite plans to save a server in the pool's own file as this JSON.
func (p *pool) rewrite(s *server, name string, text []byte) {
	s.entry, s.value, s.lost = config.ParseEntry(name, text), nil, nil
	addOnce(&p.changed, s)
}

// resolve returns a server's definition with the keychain's values in place. A secret that is gone stays as written.
func (p *pool) resolve(ctx context.Context, s *server) (_ config.Definition, err error) {
	if s.value != nil {
		return *s.value, nil
	}
	value := s.entry.Definition().Map(func(text string) string {
		return config.ReplaceVariables(text, func(v config.Variable) string {
			if !v.Secret {
				return v.Written
			}
			secret, failure := "", keychain.ErrNotFound
			if s.was != nil {
				secret, failure = p.keychain.Secret(ctx, s.was.SecretFile(), s.was.Name, v.Name)
			}
			if failure == nil {
				return strings.ReplaceAll(secret, "${", "$${")
			} else if p.hasSecret(s, v.Name) && !errors.Is(failure, keychain.ErrNotFound) {
				err = message.Error("agents.keychain-closed", "name", s.entry.Name, "cause", failure)
			} else {
				addOnce(&s.lost, v.Name)
			}
			return v.Written
		})
	})
	if err == nil {
		s.value = &value
	}
	return value, err
}

// hasSecret is false where the keychain cannot tell.
func (p *pool) hasSecret(s *server, id string) bool {
	if s.was == nil {
		return false
	}
	has, _ := p.keychain.HasSecret(s.was.SecretFile(), s.was.Name, id)
	return has
}

// missingSecret returns the id of a value that the server would lack, or "".
func (p *pool) missingSecret(s *server) string {
	for _, id := range s.entry.SecretIDs() {
		if !p.hasSecret(s, id) {
			return id
		}
	}
	return ""
}

// runs reports whether a server is the one that a definition describes. The keychain is asked only about a likely one.
func (p *pool) runs(ctx context.Context, s *server, def config.Definition) (bool, error) {
	written := s.entry.Definition()
	if sameLaunch(written, def) {
		return true, nil
	} else if written.Command != def.Command || len(written.Env) != len(def.Env) {
		return false, nil
	}
	value, err := p.resolve(ctx, s)
	return sameLaunch(value, def), err
}

// sameLaunch overlooks what agents only spell differently: the kind of HTTP, what an unset variable stands for, and the
// consent that npx needs only on a terminal.
func sameLaunch(a, b config.Definition) bool { return launchDigest(a) == launchDigest(b) }

func launchDigest(def config.Definition) string {
	if def.Type = ""; config.ProgramName(def.Command) == "npx" && len(def.Args) > 0 && (def.Args[0] == "-y" || def.Args[0] == "--yes") {
		def.Args = def.Args[1:]
	}
	return digest(def.Map(strings.NewReplacer("${env:", "${", ":-}", "}").Replace))
}

// leniency counts the variables that may be unset.
func leniency(def config.Definition) int { return strings.Count(string(config.Encode(def)), ":-}") }

// save writes the planned changes.
func (p *pool) save(ctx context.Context, secrets api.SecretPolicy) (added []addition, err error) {
	own := config.OwnPlace(p.dirs).Path
	for _, s := range p.changed {
		created := !formats.Exists(own)
		if s.entry == s.was {
			err = p.editor.Choose(ctx, s.root, s.entry, s.choices)
		} else {
			err = p.put(ctx, s, secrets)
		}
		if err != nil {
			return added, api.Fail(api.CodeFailed, "agents.cannot-import", "name", s.entry.Name, "cause", err)
		}
		if s.was == nil {
			one := addition{Project: s.root, File: own, Name: s.entry.Name, CreatedFile: created}
			if entry := p.entryOf(one); entry != nil {
				one.Digest = digest(entry.JSON)
			}
			added = append(added, one)
		}
	}
	return added, nil
}

func (p *pool) put(ctx context.Context, s *server, secrets api.SecretPolicy) error {
	entry, own := config.ObjectOf(s.entry.JSON), config.OwnPlace(p.dirs).Path
	for _, key := range slices.Sorted(maps.Keys(s.choices)) {
		if entry.Set(key, s.choices[key]); s.choices[key] == nil {
			entry.Without(key)
		}
	}
	moves := s.was != nil && s.was.File != own
	for _, id := range s.entry.SecretIDs() {
		if moves && p.hasSecret(s, id) {
			value, err := p.keychain.Secret(ctx, s.was.SecretFile(), s.was.Name, id)
			if err != nil {
				return err
			} else if err := p.keychain.SetSecret(ctx, own, s.was.Name, id, value); err != nil {
				return err
			}
		}
	}
	_, err := p.editor.Add(ctx, api.AddRequest{
		Origin: api.Origin{Dir: s.root}, Name: s.entry.Name, Global: s.root == "", Own: s.root == "", Private: s.root != "",
		Entry: entry.JSON(), Secrets: cmp.Or(secrets, api.SecretsLiteral),
	})
	if err != nil || !moves {
		return err
	}
	return p.registry.CopySwitches(s.was, own)
}
