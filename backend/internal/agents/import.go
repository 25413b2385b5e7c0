package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/edit"
	"mcpool/backend/internal/config/known"
	"mcpool/backend/message"
)

// Import adds the agents' servers to the pool's own file, and leaves the agents' files as they are.
func (s *Service) Import(ctx context.Context, c Caller, request api.ImportRequest) (api.ImportPlan, error) {
	j, end, err := s.begin(ctx, c, named(request.Agent, nil))
	if err != nil {
		return api.ImportPlan{}, err
	}
	defer end()
	plan := api.ImportPlan{Problems: j.problems(), Digest: j.digest()}
	if err := confirm(request.Confirmation, plan.Digest); err != nil {
		return api.ImportPlan{}, err
	}
	for _, a := range j.agents {
		if request.ProjectFiles && c.Root != "" {
			a.unshare(c.Root)
		}
	}
	if err := j.planImport(ctx, request.Skip, (*agent).obstacle); err != nil {
		return api.ImportPlan{}, err
	}
	for _, found := range j.imports {
		if found.Browser && request.IsolateBrowsers && found.Action == api.ImportAdd {
			j.isolate(found)
		}
	}
	if plan.Servers = j.imported(); request.DryRun {
		return plan, nil
	}
	return plan, j.savePool(ctx, request.Secrets)
}

func named(one string, several []string) []string {
	if one != "" {
		return append([]string{one}, several...)
	}
	return several
}

// imported is one server, however many agents have it.
type imported struct {
	api.ImportedServer
	// server is nil for one that is left out.
	server  *server
	sources []source
}

// planImport takes the user's configs before any project's, so that a server which is in both becomes a global one.
func (j *job) planImport(ctx context.Context, skip []string, stays func(*agent, *item) message.Message) error {
	for _, everywhere := range []bool{true, false} {
		for _, a := range j.agents {
			for _, it := range a.items() {
				if it.link != nil || it.section.everywhere() != everywhere || a.failure() != nil {
					continue
				} else if err := j.importItem(ctx, a, it, stays(a, it)); err != nil {
					return err
				}
			}
		}
	}
	for _, name := range skip {
		if !slices.ContainsFunc(j.imports, func(found *imported) bool { return found.Name == name }) {
			return api.Fail(api.CodeNotFound, "agents.nothing-to-skip", "name", name)
		}
	}
	for _, found := range j.imports {
		if found.server != nil && slices.Contains(skip, found.Name) {
			j.skip(found)
		}
	}
	return nil
}

func (j *job) importItem(ctx context.Context, a *agent, it *item, stays message.Message) error {
	root := it.section.project
	if !stays.IsZero() {
		j.leaveOut(a, it, stays)
		return nil
	}
	r, err := a.match(ctx, it)
	if err != nil {
		return err
	} else if r.server == nil && a.untrusted(it) {
		j.leaveOut(a, it, message.New("agents.needs-trust", "command", command(root, "trust"))).NeedsTrust = true
		return nil
	}
	var notes []message.Message
	if r.server == nil {
		r.server, notes = j.add(a, it)
	}
	found := j.importOf(r.server)
	found.Notes, found.sources = append(found.Notes, notes...), append(found.sources, a.source(it))
	addOnce(&found.Agents, a.Name)
	// An untrusted project has no say in one of the user's servers.
	if !a.off(it) && !a.untrusted(it) {
		j.share(r.server, a, it)
	}
	j.ledger.remember(origin{source: a.source(it), Server: r.entry.Name, Digest: launchDigest(it.Definition)})
	return nil
}

func (j *job) leaveOut(a *agent, it *item, why message.Message) *imported {
	found := &imported{ImportedServer: api.ImportedServer{
		Name: it.name, Action: api.ImportSkip, File: it.section.file, Global: it.section.everywhere(), Project: it.section.project,
		Target: it.parsed().Target(), Agents: list(a.Name), Secrets: list[string](), Notes: list(message.New("agents.stays", "agent", a.Name, "why", why)),
	}}
	j.imports = append(j.imports, found)
	return found
}

// parsed is the entry as the pool would read it.
func (it *item) parsed() *config.Entry {
	return config.ParseEntry(it.name, config.Encode(it.Definition))
}

// add plans a server for an entry that matches none. It is off until an agent that has it on shares it.
func (j *job) add(a *agent, it *item) (s *server, notes []message.Message) {
	root, text := it.section.project, config.Encode(it.Definition)
	earlier := j.pool.named(root, a.origin(it).Server)
	if earlier.server != nil && earlier.entry == earlier.was && earlier.was.File == config.OwnPlace(j.dirs).Path &&
		(earlier.root == "") == (root == "") && slices.Equal(earlier.agents, []string{a.ID}) && !a.linksTo(earlier.server) {
		j.pool.rewrite(earlier.server, earlier.entry.Name, earlier.entry.WithDefinition(it.Definition))
		return earlier.server, list(message.New("agents.replaces"))
	}
	s = &server{root: root, choices: map[string]any{}}
	name := j.freeName(a, it)
	if name != it.name {
		notes = list(message.New("agents.renamed", "name", it.name, "agent", a.Name))
	}
	j.pool.rewrite(s, name, config.ObjectOf(text).Set("disabled", true).JSON())
	j.pool.setAgents(s, nil)
	return s, notes
}

func (a *agent) linksTo(s *server) bool {
	return slices.ContainsFunc(a.items(), func(it *item) bool {
		return it.link != nil && a.job.pool.named(it.section.project, it.link.server).server == s
	})
}

// freeName returns a name that no other server has wherever the entry applies, as one would hide the other.
func (j *job) freeName(a *agent, it *item) string {
	roots := j.everywhere()
	if it.section.project != "" {
		roots = []string{it.section.project}
	}
	name := it.name
	for attempt := 1; slices.ContainsFunc(roots, func(root string) bool { return j.pool.named(root, name).server != nil }); attempt++ {
		name = strings.TrimSuffix(fmt.Sprintf("%s-%s-%d", it.name, a.ID, attempt), "-1")
	}
	return name
}

// share lets an agent use a server as it used its own entry: switched on, and with time limits that are no shorter.
func (j *job) share(s *server, a *agent, it *item) {
	if s.mayUse(a.ID) {
		return
	}
	first := len(s.agents) == 0
	if first && !s.entry.Enabled && (s.was == nil || s.was.File == config.OwnPlace(j.dirs).Path) {
		j.pool.rewrite(s, s.entry.Name, config.ObjectOf(s.entry.JSON).Without("disabled").JSON())
	}
	if s.was == nil && leniency(it.Definition) > leniency(s.entry.Definition()) {
		j.pool.rewrite(s, s.entry.Name, s.entry.WithDefinition(it.Definition))
	}
	j.pool.grant(s, a.ID)

	limit := s.entry.Timeout.Milliseconds()
	if chosen, ok := s.choices["timeout_ms"]; ok {
		limit, _ = chosen.(int64)
	}
	if it.TimeoutMS == 0 && limit > 0 && !first {
		j.pool.choose(s, "timeout_ms", nil)
	} else if it.TimeoutMS > limit && (first || limit > 0) {
		j.pool.choose(s, "timeout_ms", it.TimeoutMS)
	}
	start, _ := s.choices["startup_timeout_ms"].(int64)
	if it.StartTimeoutMS > max(start, cmp.Or(s.entry.StartTimeout, usualStart).Milliseconds()) {
		j.pool.choose(s, "startup_timeout_ms", it.StartTimeoutMS)
	}
}

// usualStart is how long the pool lets a server take to start.
const usualStart = 120 * time.Second

func (j *job) importOf(s *server) *imported {
	if i := slices.IndexFunc(j.imports, func(found *imported) bool { return found.server == s }); i >= 0 {
		return j.imports[i]
	}
	found := &imported{server: s, ImportedServer: api.ImportedServer{
		Name: s.entry.Name, Action: api.ImportPresent, File: s.entry.File, Global: s.root == "", Project: s.root, Target: s.entry.Target(),
		Secrets: list[string](), Browser: edit.IsBrowserServer(s.entry.Command, s.entry.Args), Notes: list[message.Message](),
	}}
	if s.entry != s.was {
		found.Action, found.File, found.Secrets = api.ImportAdd, config.OwnPlace(j.dirs).Path, literalSecrets(s.entry)
	}
	j.imports = append(j.imports, found)
	return found
}

// skip takes back what was planned for a server, and remembers that its entries are to stay with their agents.
func (j *job) skip(found *imported) {
	s := found.server
	j.pool.changed = slices.DeleteFunc(j.pool.changed, func(other *server) bool { return other == s })
	if s.was != nil {
		*s = server{entry: s.was, was: s.was, root: s.root, agents: s.was.Agents, choices: map[string]any{}}
	}
	for _, from := range found.sources {
		j.ledger.remember(origin{source: from, Digest: j.ledger.origin(from).Digest})
	}
	found.server, found.Action, found.Notes = nil, api.ImportSkip, list(message.New("agents.skipped"))
}

// isolate gives each session a browser of its own, unless all of them would open the one profile that the user chose.
func (j *job) isolate(found *imported) {
	s, def := found.server, found.server.entry.Definition()
	j.pool.choose(s, "maxConcurrentCalls", 1)
	browser, _ := known.Find(def.Command, def.Args, "")
	if slices.ContainsFunc(def.Args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(browser.ProfileFlags, flag)
	}) {
		found.Notes = append(found.Notes, message.New("agents.own-profile"))
		return
	}
	j.pool.choose(s, "scope", config.ScopeSession)
	if argument := browser.MissingIsolation(); argument != "" {
		def.Args = append(slices.Clip(def.Args), argument)
		j.pool.rewrite(s, s.entry.Name, s.entry.WithDefinition(def))
		found.Target = s.entry.Target()
	}
}

// imported lists global servers first, and those left out last. It adds what is left for the user to do.
func (j *job) imported() []api.ImportedServer {
	servers := list[api.ImportedServer]()
	for _, found := range j.imports {
		if found.Action == api.ImportAdd {
			entry, root := found.server.entry, found.server.root
			if !entry.Enabled {
				found.Notes = append(found.Notes, message.New("agents.off-as-it-was"))
			}
			for _, id := range entry.SecretIDs() {
				found.Notes = append(found.Notes, message.New("agents.needs-secret", "id", id, "command", command(root, "secret", "set", id)))
			}
			if entry.URL != "" && len(entry.Definition().Headers) == 0 {
				found.Notes = append(found.Notes, message.New("agents.may-need-login", "command", command(root, "login", entry.Name)))
			}
		}
		servers = append(servers, found.ImportedServer)
	}
	rank := func(s api.ImportedServer) string { return fmt.Sprint(s.Action == api.ImportSkip, s.Project) }
	slices.SortStableFunc(servers, func(a, b api.ImportedServer) int { return cmp.Compare(rank(a), rank(b)) })
	return servers
}

// literalSecrets names the places that hold a credential rather than a reference to one.
func literalSecrets(entry *config.Entry) []string {
	places := list[string]()
	config.Rewrite(entry.JSON, func(value config.Value) string {
		if len(entry.Credentials(value)) > 0 {
			addOnce(&places, cmp.Or(value.Name, value.Key))
		}
		return value.Text
	})
	return places
}

// savePool records even an import that fails halfway, so that it can be undone.
func (j *job) savePool(ctx context.Context, secrets api.SecretPolicy) error {
	added, err := j.pool.save(ctx, secrets)
	if added != nil {
		j.ledger.Imports = append(j.ledger.Imports, added)
	}
	if err != nil { // a server that was never added must not pass for one that the user removed
		saved := newPool(j.Service)
		j.ledger.Origins = slices.DeleteFunc(j.ledger.Origins, func(o origin) bool {
			return o.Server != "" && saved.named(o.Project, o.Server).server == nil
		})
	}
	return errors.Join(err, j.ledgerFile().Save(j.ledger))
}
