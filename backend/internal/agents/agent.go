package agents

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/message"
)

// agent is one coding agent as its files are on this machine.
type agent struct {
	*formats.Agent
	job       *job
	wiring    *wiring
	found     bool
	userFiles []string
	// folders are those that it has been used in, as it spells them.
	folders []string
	// sections[0] is the one that takes the pool's entry.
	sections []*section
	// failures holds, by file, what keeps the job from changing the agent.
	failures map[string]error
}

// section is a place in a file that holds servers.
type section struct {
	file string
	path []string
	// project is empty for the servers that the agent has everywhere.
	project string
	// folder is set where the user's file holds the section for one folder.
	folder string
	// inProject says that the file lies in the project, and shared that a team may have it, so that it is left alone.
	inProject, shared bool
	items             []*item
}

// item is an entry in an agent's own file.
type item struct {
	formats.Entry
	section *section
	name    string
	raw     formats.Object
	// link is set where the entry runs `mcpool connect`.
	link *link
}

func (s *section) at(name string) []string { return append(slices.Clip(s.path), name) }

func (s *section) item(name string) *item {
	if i := slices.IndexFunc(s.items, func(it *item) bool { return it.name == name }); i >= 0 {
		return s.items[i]
	}
	return nil
}

func (j *job) newAgent(format *formats.Agent) *agent {
	return &agent{
		Agent: format, job: j, wiring: j.ledger.wiring(format.ID), found: format.Found(j.machine),
		userFiles: format.UserFiles(j.machine), failures: map[string]error{},
	}
}

// holdsLinks tells a wired agent whose file proves nothing else, as mcpool writes that too.
func (a *agent) holdsLinks() bool {
	return a.Source && slices.ContainsFunc(a.sectionsIn(a.userFiles[0], ""), func(s *section) bool {
		return slices.ContainsFunc(s.items, func(it *item) bool { return it.link != nil })
	})
}

func (a *agent) readProjects() (roots []string) {
	for _, place := range a.Projects {
		for _, folder := range slices.Sorted(maps.Keys(a.placeDoc(place).Object(place.Key...))) {
			a.folders, roots = append(a.folders, folder), append(roots, a.projectOf(folder))
		}
	}
	return roots
}

// projectOf is empty for the home folder. A folder that is gone stands for itself.
func (a *agent) projectOf(folder string) string {
	root, err := config.FindProject(filepath.FromSlash(folder), a.job.dirs)
	if err != nil {
		return filepath.FromSlash(folder)
	}
	return root
}

// folderOf returns a project as the agent spells it, and whether the agent has been used there.
func (a *agent) folderOf(root string) (folder string, known bool) {
	if folder = filepath.ToSlash(root); slices.Contains(a.folders, folder) {
		return folder, true
	}
	for _, s := range a.folders {
		if filepath.Base(s) == filepath.Base(root) && resolved(s) == root {
			return s, true
		}
	}
	return folder, false
}

func (a *agent) readSections(ctx context.Context) {
	for _, file := range a.userFiles {
		a.sections = append(a.sections, a.sectionsIn(file, "")...)
		if !a.Source && a.job.isPoolFile(file, "") {
			a.failures[file] = api.Fail(api.CodeConflict, "agents.is-pool-file", "file", file)
		}
	}
	if a.Private != nil {
		folders := slices.Clone(a.folders)
		for _, root := range a.job.roots {
			if folder, known := a.folderOf(root); !known {
				folders = append(folders, folder)
			}
		}
		for _, folder := range folders {
			s := &section{file: a.userFiles[0], path: formats.Fill(a.Private, folder, ""), project: a.projectOf(folder), folder: folder}
			a.sections = append(a.sections, a.readItems(s))
		}
	}
	for _, root := range a.job.roots {
		for i, name := range a.ProjectFiles {
			file := filepath.Join(root, name)
			if !formats.Exists(file) && (i > 0 || len(a.poolFileRows(root)) == 0) {
				continue
			}
			for _, s := range a.sectionsIn(file, root) {
				s.inProject, s.shared = true, leadsElsewhere(file) || !a.wiring.Projects[root] && !a.job.gitIgnores(ctx, root, file)
				a.sections = append(a.sections, s)
			}
		}
	}
}

// unshare lets the job treat the agent's files in one project as the user's own.
func (a *agent) unshare(root string) {
	for _, s := range a.sections {
		if s.project == root && !leadsElsewhere(s.file) {
			s.shared = false
		}
	}
}

// leadsElsewhere reports whether a link is on the way to a project's file. The project chose where that leads.
func leadsElsewhere(file string) bool {
	target, _ := userfile.Resolve(file)
	return target != file
}

// sectionsIn puts first the key of whichever version of the agent wrote the file.
func (a *agent) sectionsIn(file, root string) (sections []*section) {
	doc := a.job.doc(file)
	for _, key := range a.OtherKeys {
		if servers := doc.Object(key...); servers != nil && !a.isEntry(servers) {
			sections = append(sections, a.readItems(&section{file: file, path: key, project: root}))
		}
	}
	usual := a.readItems(&section{file: file, path: a.Key, project: root})
	if sections != nil { // what stands beside the other key and runs nothing is a setting
		usual.items = slices.DeleteFunc(usual.items, func(it *item) bool { return !a.isEntry(it.raw) })
	}
	return append(sections, usual)
}

func (a *agent) isEntry(value formats.Object) bool {
	launch := slices.Collect(maps.Values(a.WithLaunch(nil, value)))
	return slices.ContainsFunc(launch, func(v any) bool { _, isTable := v.(formats.Object); return !isTable })
}

func (a *agent) readItems(s *section) *section {
	doc := a.job.doc(s.file)
	names, ok := doc.Names(s.path...)
	if _, isList := doc.Get(s.path...).([]any); !ok || isList && !a.List && !a.Source {
		a.job.faults[s.file], names = formats.Unreadable(s.file, message.Error("agents.not-by-name", "key", s.path[len(s.path)-1])), nil
	}
	for _, name := range names {
		it := &item{section: s, name: name, raw: doc.Object(s.at(name)...)}
		if it.Entry = a.Read(name, it.raw, s.project); !it.BuiltIn {
			it.link = parseLink(it.Entry)
			s.items = append(s.items, it)
		}
	}
	return s
}

// items returns the entries of all sections.
func (a *agent) items() (items []*item) {
	for _, s := range a.sections {
		items = append(items, s.items...)
	}
	return items
}

func (a *agent) files() (files []string) {
	for _, s := range a.sections {
		addOnce(&files, s.file)
	}
	return files
}

// poolItem returns the pool's entry in the user's file, or nil.
func (a *agent) poolItem() *item {
	for _, it := range a.items() {
		if it.link.isPool() && it.section.everywhere() {
			return it
		}
	}
	return nil
}

func (s *section) everywhere() bool { return s.project == "" && s.folder == "" }

// poolLink returns nil for an agent without the pool's entry.
func (a *agent) poolLink() *link {
	if it := a.poolItem(); it != nil {
		return it.link
	}
	return nil
}

func (a *agent) wired() bool {
	return a.job.ledger.Wirings[a.ID] != nil || slices.ContainsFunc(a.items(), func(it *item) bool { return it.link != nil && !it.section.shared })
}

// failure says why the agent's user config cannot be changed, if so.
func (a *agent) failure() (err error) {
	for _, file := range a.userFiles {
		err = cmp.Or(err, a.job.faults[file], a.failures[file])
	}
	return err
}

func (a *agent) source(it *item) source { return source{a.ID, it.section.project, it.name} }

func (a *agent) origin(it *item) origin { return a.job.ledger.origin(a.source(it)) }

// overriding returns the section whose entries replace those of a project's pool files, or nil.
func (a *agent) overriding(root string) *section {
	folder, _ := a.folderOf(root)
	for _, s := range a.sections {
		if a.Overrides && s.project == root && (s.inProject || s.folder == folder) {
			return s
		}
	}
	return nil
}

// reads reports whether the agent starts a project's server by itself.
func (a *agent) reads(entry *config.Entry) bool {
	return entry.Source == config.SourceProject && entry.Among(a.PoolFiles)
}

// poolFileRows returns the servers of a project's files that both the pool and the agent would start.
func (a *agent) poolFileRows(root string) []row {
	if a.PoolFiles == nil {
		return nil
	}
	return slices.DeleteFunc(a.job.pool.rows(root), func(r row) bool { return !a.reads(r.entry) || !r.entry.Enabled || r.entry.Stub })
}
