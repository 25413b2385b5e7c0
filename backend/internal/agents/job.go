package agents

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
)

// job is one look at the agents' files and the pool's, and the changes that are planned from it.
type job struct {
	*Service
	caller  Caller
	machine formats.Machine
	ledger  ledger
	pool    *pool
	// all holds the agents that are found, wired or named, and agents those that the job is about.
	all, agents []*agent
	// roots lists the projects that the caller, the pool or any agent knows.
	roots []string

	// docs holds each file as it was first read. One that cannot be read counts as empty, and is in faults.
	docs    map[string]*formats.Document
	faults  map[string]error
	ignored map[string]bool

	imports []*imported
	trusts  []adoptedTrust
}

// begin starts a job that may write. It is about the agents named, or else about all.
func (s *Service) begin(ctx context.Context, c Caller, named []string) (j *job, end func(), err error) {
	s.writing.Lock()
	s.registry.Reload()
	if j, err = s.look(ctx, c, named); err != nil {
		s.writing.Unlock()
	}
	return j, s.writing.Unlock, err
}

func (s *Service) look(ctx context.Context, c Caller, named []string) (*job, error) {
	stored, err := s.ledgerFile().LoadOrReset()
	if err != nil {
		return nil, err
	}
	j := &job{
		Service: s, caller: c, ledger: stored, pool: newPool(s),
		docs: map[string]*formats.Document{}, faults: map[string]error{}, ignored: map[string]bool{},
	}
	j.machine = formats.Machine{
		OS: runtime.GOOS, Home: s.dirs.User, JeikCode: s.dirs.Config, Mogick: s.registry.Settings().MogickDir,
		Getenv: func(name string) string { return environ.Get(c.Env, name) },
	}
	chosen, err := idsOf(named)
	if err != nil {
		return nil, err
	}
	roots := append(s.registry.PrivateProjects(), c.Root)
	for _, format := range formats.All() {
		a := j.newAgent(format)
		if isChosen := slices.Contains(chosen, a.ID); isChosen || a.found || stored.Wirings[a.ID] != nil || a.holdsLinks() {
			if j.all = append(j.all, a); isChosen || chosen == nil {
				j.agents = append(j.agents, a)
			}
			roots = slices.Concat(roots, a.readProjects(), slices.Collect(maps.Keys(a.wiring.Projects)))
		}
	}
	slices.Sort(roots)
	j.roots = slices.DeleteFunc(slices.Compact(roots), func(root string) bool { return !filepath.IsAbs(root) || !formats.Exists(root) })
	for _, a := range j.all {
		a.readSections(ctx)
	}
	return j, nil
}

func idsOf(typed []string) (ids []string, err error) {
	for _, name := range typed {
		format, err := formats.Lookup(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, format.ID)
	}
	return ids, nil
}

func (j *job) doc(path string) *formats.Document {
	if j.docs[path] == nil {
		doc, err := formats.ReadDocument(path)
		if err != nil {
			doc, j.faults[path] = &formats.Document{Path: path}, err
		}
		j.docs[path] = doc
	}
	return j.docs[path]
}

// everywhere is the roots after "", which stands for no project.
func (j *job) everywhere() []string { return append([]string{""}, j.roots...) }

// allRows returns the rows of every project, so that a global server comes once for each.
func (j *job) allRows() (rows []row) {
	for _, root := range j.everywhere() {
		rows = append(rows, j.pool.rows(root)...)
	}
	return rows
}

// isPoolFile reports whether a path leads to one of the files from which the pool takes a project's servers.
func (j *job) isPoolFile(path, root string) bool {
	target := resolved(path)
	places := slices.Concat(config.GlobalPlaces(j.dirs, j.registry.Settings()), config.ProjectPlaces(root))
	return target != "" && slices.ContainsFunc(places, func(place config.Place) bool { return resolved(place.Path) == target })
}

// gitIgnores reports whether a project's file is neither tracked nor about to be. In doubt, a team shares it.
func (j *job) gitIgnores(ctx context.Context, root, path string) bool {
	ignored, known := j.ignored[path]
	if known || !formats.Exists(filepath.Join(root, ".git")) {
		return ignored
	}
	if git, err := proctree.LookPath("git", j.dirs.StatePath(), j.caller.Env); err == nil {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		// A repository's own settings could name a program to run as its monitor.
		check := exec.CommandContext(ctx, git, "-C", root, "-c", "core.fsmonitor=false", "check-ignore", "--quiet", path)
		check.Env = j.caller.Env
		ignored = check.Run() == nil
	}
	j.ignored[path] = ignored
	return ignored
}

// digest covers what a plan is made from, and not the user's choices, so that these can change without a new preview.
func (j *job) digest() string {
	var inputs []any
	for _, a := range j.agents {
		for _, s := range a.sections {
			inputs = append(inputs, s.file)
		}
		for _, file := range a.files() {
			inputs = append(inputs, j.doc(file).Text)
		}
	}
	for _, r := range j.allRows() {
		inputs = append(inputs, r.entry.Name, r.entry.JSON, r.entry.Choices, r.denied)
	}
	return digest(inputs)
}

func confirm(c api.Confirmation, digest string) error {
	if c.Digest != "" && c.Digest != digest {
		return api.Fail(api.CodeConflict, "agents.changed-since-preview")
	}
	return nil
}

// problems lists the faults in the files of the job's agents.
func (j *job) problems() []api.Problem {
	problems := list[api.Problem]()
	for _, a := range j.agents {
		for _, file := range a.files() {
			if err := cmp.Or(j.faults[file], a.failures[file]); err != nil {
				problems = append(problems, config.ProblemOf(file, err))
			}
		}
	}
	return problems
}
