package agents

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/userfile"
)

// This file reads what an agent says about its servers outside their entries.

func (a *agent) placeDoc(place formats.Place) *formats.Document {
	return a.job.doc(cmp.Or(a.job.machine.Path(place.File, ""), a.userFiles[0]))
}

// values returns what a place holds for a section's server: in the place's file, or else in the user's and the section's.
func (a *agent) values(place formats.Place, s *section, name string) []any {
	key := formats.Fill(place.Key, s.folder, name)
	if place.File != "" || !s.inProject {
		return []any{a.placeDoc(place).Get(key...)}
	}
	return []any{a.placeDoc(place).Get(key...), a.job.doc(s.file).Get(key...)}
}

// switchedOff reports whether the agent would not start a server of that name in a section.
func (a *agent) switchedOff(s *section, name string) bool {
	for _, place := range a.Off {
		if slices.ContainsFunc(a.values(place, s, name), func(names any) bool { return slices.Contains(formats.Strings(names), name) }) {
			return true
		}
	}
	for _, place := range a.Switches {
		if slices.ContainsFunc(a.values(place, s, name), func(on any) bool { return on == false }) {
			return true
		}
	}
	if a.Allowed == nil {
		return false
	}
	allowed := formats.Strings(a.job.doc(a.userFiles[0]).Get(a.Allowed...))
	return allowed != nil && !slices.Contains(allowed, name)
}

func (a *agent) off(it *item) bool { return it.Off || a.switchedOff(it.section, it.name) }

// hasRules reports whether anything in the agent's settings may depend on a server having an entry of its own.
func (a *agent) hasRules(it *item) bool {
	if len(it.Rules) > 0 || a.off(it) || a.switchedOff(a.sections[0], poolEntryName) {
		return true
	}
	var texts [][]byte
	for _, s := range a.sections {
		for _, place := range a.Rules {
			texts = append(texts, config.Encode(a.values(place, s, it.name)))
		}
		if s != it.section && s.item(it.name) != nil {
			return true
		}
	}
	for _, root := range a.job.everywhere() {
		for _, doc := range a.settings(root) {
			for _, key := range a.SettingRules {
				texts = append(texts, config.Encode(doc.Get(key)))
			}
		}
	}
	for _, pattern := range a.RuleFiles {
		files, _ := filepath.Glob(a.job.machine.Path(pattern, ""))
		for _, file := range files {
			text, _ := userfile.Read(file, formats.MaxFileSize)
			texts = append(texts, text)
		}
	}
	return slices.ContainsFunc(texts, func(text []byte) bool { return bytes.Contains(text, []byte(it.name)) })
}

func (a *agent) settings(root string) (docs []*formats.Document) {
	for _, pattern := range a.Settings {
		if file := a.job.machine.Path(pattern, root); file != "" {
			docs = append(docs, a.job.doc(file))
		}
	}
	return docs
}

// trusts reports whether the agent's user has told it to trust a project.
func (a *agent) trusts(root string) bool {
	folder, known := a.folderOf(root)
	return known && a.Trusted.Key != nil && fmt.Sprint(a.placeDoc(a.Trusted).Get(formats.Fill(a.Trusted.Key, folder, "")...)) == cmp.Or(a.TrustedAs, "true")
}

// verdict is what the agent's user has said about a server of a project's pool files.
func (a *agent) verdict(root, name string) (approved, rejected bool) {
	if a.Approval.Approved == "" {
		return false, false
	}
	folder, _ := a.folderOf(root)
	key := formats.Fill(a.Trusted.Key, folder, "")
	tables := []formats.Object{a.placeDoc(a.Trusted).Object(key[:len(key)-1]...)}
	for _, doc := range a.settings(root) {
		tables = append(tables, a.withoutOwnRejections(doc).Tree)
	}
	for _, table := range tables {
		approved = approved || table[a.Approval.All] == true || slices.Contains(formats.Strings(table[a.Approval.Approved]), name)
		rejected = rejected || slices.Contains(formats.Strings(table[a.Approval.Rejected]), name)
	}
	return approved && !rejected && a.trusts(root), rejected
}

// withoutOwnRejections takes out of a settings file the servers that the first release's merged wiring rejected there.
func (a *agent) withoutOwnRejections(now *formats.Document) *formats.Document {
	before, wired := a.job.copies(a, now.Path)
	if before == nil {
		return now
	}
	names := func(doc *formats.Document) []string { return formats.Strings(doc.Get(a.Approval.Rejected)) }
	var left any
	if kept := slices.DeleteFunc(names(now), func(name string) bool {
		return slices.Contains(names(wired), name) && !slices.Contains(names(before), name)
	}); len(kept) > 0 || before.Get(a.Approval.Rejected) != nil {
		left = list(kept...)
	}
	next, err := now.Apply(formats.Diff([]string{a.Approval.Rejected}, now.Get(a.Approval.Rejected), left))
	if err != nil {
		return now
	}
	return verbatim(next, before, wired, now)
}
