package agents

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/message"
)

// draft is the changes that are planned for one agent.
type draft struct {
	api.WirePlan
	agent *agent
	// edits and changes are by file. Changes go entry by entry: a diff of lines would show the credentials around them.
	edits   map[string][]formats.Edit
	changes map[string][]api.EntryChange
	// next holds each file that is to change, as it will be.
	next map[string]*formats.Document
}

func newDraft(a *agent) *draft {
	return &draft{
		WirePlan: api.WirePlan{
			Agent: a.ID, Name: a.Name, Files: list[api.FilePlan](), Warnings: list[message.Message](),
			Gains: list[api.ServerIn](), Loses: list[api.ServerIn](),
		},
		agent: a, edits: map[string][]formats.Edit{}, changes: map[string][]api.EntryChange{}, next: map[string]*formats.Document{},
	}
}

// changeable returns the job's agents but those whose user config cannot be changed.
func (j *job) changeable() []*agent {
	return slices.DeleteFunc(slices.Clone(j.agents), func(a *agent) bool { return a.failure() != nil })
}

// checkWritable finds the agents that cannot be changed. That is an error where the user has named them.
func (j *job) checkWritable(named bool) error {
	owners := map[string]*agent{}
	for _, a := range j.agents {
		file := a.userFiles[0]
		if info, err := os.Stat(file); err == nil && info.Mode()&0o200 == 0 {
			a.failures[file] = api.Fail(api.CodeInvalid, "agents.read-only", "file", file)
		} else if owner := owners[resolved(file)]; err == nil && owner != nil {
			a.failures[file] = api.Fail(api.CodeConflict, "agents.same-file", "file", file, "agent", owner.Name)
		}
		if owners[resolved(file)] = a; named && a.failure() != nil {
			return a.failure()
		}
	}
	return nil
}

func (d *draft) warn(warning message.Message) {
	if !slices.ContainsFunc(d.Warnings, warning.Equal) {
		d.Warnings = append(d.Warnings, warning)
	}
}

// set plans a section's entry, or its removal for nil.
func (d *draft) set(s *section, name string, entry formats.Object) {
	doc := d.agent.job.doc(s.file)
	old := doc.Object(s.at(name)...)
	var value any
	if entry != nil {
		if _, isList := doc.Get(s.path...).([]any); isList || d.agent.List {
			entry = maps.Clone(entry)
			entry["name"] = name
		}
		value = entry
	}
	edits := formats.Diff(s.at(name), doc.Get(s.at(name)...), value)
	if edits == nil {
		return
	}
	if d.agent.List && doc.Get(s.path...) == nil && d.edits[s.file] == nil {
		edits = []formats.Edit{{Path: s.path, Value: []any{entry}}}
	}
	target := func(entry formats.Object) string {
		if entry == nil {
			return ""
		}
		return (&item{name: name, Entry: d.agent.Read(name, entry, s.project)}).parsed().Target()
	}
	change := api.EntryChange{Name: name, Project: s.folder, Before: target(old), After: target(entry)}
	d.edits[s.file], d.changes[s.file] = append(d.edits[s.file], edits...), append(d.changes[s.file], change)
}

// finish applies the edits. A file that does not exist starts from the agent's blank one.
func (d *draft) finish() (err error) {
	for _, file := range slices.Sorted(maps.Keys(d.edits)) {
		doc := d.agent.job.doc(file)
		if err := d.agent.job.faults[file]; err != nil {
			return err
		} else if len(doc.Text) == 0 {
			doc, _ = formats.ParseDocument(file, []byte(d.agent.Blank))
		}
		if d.next[file], err = doc.Apply(d.edits[file]); err != nil {
			return err
		}
	}
	return nil
}

// dropOwnRejections plans to take back what the first release's merged wiring wrote into the agent's settings.
func (d *draft) dropOwnRejections() {
	for _, now := range d.agent.settings("") {
		if next := d.agent.withoutOwnRejections(now); !formats.Same(next.Tree, now.Tree) {
			key := d.agent.Approval.Rejected
			names := func(doc *formats.Document) string { return strings.Join(formats.Strings(doc.Get(key)), ", ") }
			d.next[now.Path], d.changes[now.Path] = next, list(api.EntryChange{Name: key, Before: names(now), After: names(next)})
		}
	}
}

func (d *draft) listFiles() {
	for _, file := range slices.Sorted(maps.Keys(d.next)) {
		d.Files = append(d.Files, api.FilePlan{File: file, Changes: d.changes[file]})
	}
}

func (d *draft) gain(s *server) { addOnce(&d.Gains, api.ServerIn{Name: s.entry.Name, Project: s.root}) }

func (d *draft) lose(s *server) { addOnce(&d.Loses, api.ServerIn{Name: s.entry.Name, Project: s.root}) }

// replace writes a file's next text, unless the file has changed since it was read.
func (j *job) replace(ctx context.Context, next *formats.Document) error {
	options := userfile.Options{Limit: formats.MaxFileSize, Mode: 0o600}
	return userfile.Update(ctx, j.dirs, next.Path, options, func(old []byte) ([]byte, error) {
		if !bytes.Equal(old, j.doc(next.Path).Text) {
			return nil, api.Fail(api.CodeConflict, "agents.changed-since-preview")
		}
		return next.Text, nil
	})
}
