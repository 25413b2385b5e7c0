package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/state"
)

// stored is the content of tools.json.
type stored struct {
	Rules []api.Rule `json:"rules"`

	// Format 1 had these instead: on or off by server, project and tool, and digests by config file, server and tool.
	Switches map[string]map[string]map[string]bool     `json:"switches,omitempty"`
	Accepted map[string]map[string]map[string][]string `json:"accepted,omitempty"`
}

// UnmarshalJSON is strict, because a rule that was skipped would let agents do more than the user allowed.
func (s *stored) UnmarshalJSON(data []byte) error {
	type plain stored
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*plain)(s))
	if s.Rules == nil && s.Switches == nil && s.Accepted == nil {
		err = errors.Join(err, errors.New("no rules"))
	}
	for _, rule := range s.Rules {
		err = errors.Join(err, validate(rule))
	}
	return err
}

func (p *Policy) file() state.File[stored] {
	return state.File[stored]{Path: p.dirs.StatePath("tools.json"), Version: 2}
}

// Problem says why the stored rules cannot be read. While it does, every tool is off.
func (p *Policy) Problem() error { return p.rules.Load().problem }

// Reload reads the rules again if they could not be read before.
func (p *Policy) Reload() {
	p.saving.Lock()
	defer p.saving.Unlock()
	if p.Problem() != nil {
		p.loadRules()
	}
}

// Reset removes every rule. A file that cannot be read is kept under another name.
func (p *Policy) Reset() error {
	p.saving.Lock()
	defer p.saving.Unlock()
	if path := p.file().Path; p.Problem() != nil {
		if err := os.Rename(path, path+".damaged"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return p.save(nil)
}

func (p *Policy) loadRules() {
	content, err := p.file().Load()
	if err != nil {
		p.rules.Store(&ruleSet{problem: api.Fail(api.CodeUnavailable, "rules.unreadable", "cause", err)})
		return
	}
	if content.Rules != nil || content.Switches == nil && content.Accepted == nil {
		p.rules.Store(newRuleSet(content.Rules))
		return
	}
	p.migrate(content)
}

// migrate takes in format 1. If that cannot be saved now, the old file stays, and the next change tries again.
func (p *Policy) migrate(old stored) {
	var rules []api.Rule
	for server, byProject := range old.Switches {
		for project, byTool := range byProject {
			for tool, on := range byTool {
				rule := api.Rule{Server: server, Project: project, Pattern: Literal(tool), Action: api.RuleOff}
				if on {
					rule.Action = api.RuleOn
				}
				if validate(rule) == nil { // format 1 took an empty name, which no tool has
					rules = append(rules, rule)
				}
			}
		}
	}
	p.unmigrated = map[string]acceptedTools{}
	for file, byServer := range old.Accepted {
		for server, byTool := range byServer {
			id := fileID(Server{File: file, Name: server})
			texts, _ := p.textsFile(id).Load() // without them, whatever looks dangerous in a change counts as new
			tools := acceptedTools{}
			for tool, versions := range byTool {
				tools[tool] = acceptedTool{Versions: versions, Risks: risksOf([]byte(texts[tool]))}
			}
			if _, err := os.Stat(p.acceptedFile(id).Path); err != nil { // a file of its own is newer
				p.accepted.Load().Store(id, tools)
				p.unmigrated[id] = tools
			}
		}
	}
	p.rules.Store(newRuleSet(rules))
	_ = p.save(p.Rules())
}

// change applies edit to a copy of the rules, and stores the result.
func (p *Policy) change(edit func([]api.Rule) []api.Rule) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	if err := p.Problem(); err != nil {
		return err
	}
	return p.save(edit(p.Rules()))
}

func (p *Policy) save(rules []api.Rule) error {
	for id, tools := range p.unmigrated {
		if err := p.saveAccepted(id, tools); err != nil {
			return err
		}
	}
	set := newRuleSet(append([]api.Rule{}, rules...))
	if err := overwrite(p.file(), stored{Rules: set.all}); err != nil {
		return err
	}
	p.rules.Store(set)
	return nil
}

// overwrite saves what is known in memory, even over a file that was damaged since it was read.
func overwrite[T any](file state.File[T], value T) error {
	if _, err := file.Load(); err != nil && !errors.Is(err, state.ErrNewer) {
		_ = os.Remove(file.Path) // Save reports what still stands in the way
	}
	return file.Save(value)
}
