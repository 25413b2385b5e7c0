package registry

import (
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/trust"
	"mcpool/backend/message"
)

// layering decides, name by name, which entry answers and whether it may run.
type layering struct {
	root, main string
	trust      trust.Status
	switches   *switches
}

// combine lays a project's files over the global ones. It reads no file.
func (r *Registry) combine(files *projectFiles) *EffectiveConfig {
	global, root := r.global.Load(), files.checkout.Root
	l := layering{root, files.checkout.Main, r.trust.Status(files.checkout), r.switches.current.Load()}
	effective := &EffectiveConfig{
		Root: root, Trusted: l.trust.Trusted, Gone: files.gone, Settings: global.settings.Settings, envEdits: files.envEdits,
		context: config.Context{
			Project: root, Trusted: l.trust.Trusted, MainCheckout: files.checkout.Main, Home: r.dirs.User,
			Watch: func(path string) { r.watchEnvFile(root, path) }, Masker: r.masker,
		},
	}
	own := global.own()
	private := source{good: own.good.Part(config.PrivatePlace(r.dirs, files.checkout))}
	byName := map[string][]*config.Entry{}
	var entries []*config.Entry
	for _, source := range slices.Concat([]source{private}, files.sources, global.sources) {
		effective.Problems = append(effective.Problems, source.problems()...)
		choices := private.good
		if source.place.Source == config.SourceGlobal {
			choices = own.good
		}
		for _, entry := range source.good.Entries {
			if entry.Self() {
				// In JeikCode's or Mogick's global file, this is how that agent reaches the pool.
				if entry.Source != config.SourceGlobal || source.place.Own {
					problem := config.ProblemOf(entry.File, config.ErrSelf)
					problem.Line, problem.Server, problem.Warning = entry.Line, entry.Name, true
					effective.Problems = append(effective.Problems, problem)
				}
				continue
			}
			if entry = choices.Apply(entry); own.mayHide(entry.Name) {
				entry = entry.Failed(message.Error("config.own-file-broken", "file", own.place.Path))
			}
			if l.trust.Approves(entry) {
				r.masker.Add(entry.Literals()...)
			}
			entries, byName[entry.Name] = append(entries, entry), append(byName[entry.Name], entry)
		}
	}
	effective.Rows = l.allRows(entries, byName)
	effective.Problems = append([]api.Problem{},
		slices.Concat(effective.Problems, global.settings.problems, unusedFiles(files, byName, r.dirs.User), r.stateProblems())...)
	return effective
}

func (r *Registry) stateProblems() (problems []api.Problem) {
	if err := r.switches.current.Load().err; err != nil {
		problems = append(problems, config.ProblemOf(r.switches.file.Path, err))
	}
	if path, err := r.trust.Err(); err != nil {
		problems = append(problems, config.ProblemOf(path, err))
	}
	return problems
}

// allRows keeps the order of entries.
func (l layering) allRows(entries []*config.Entry, byName map[string][]*config.Entry) (all []Row) {
	rows := map[*config.Entry]Row{}
	for _, stack := range byName {
		for _, row := range l.rows(stack) {
			rows[row.Entry] = row
		}
	}
	for _, entry := range entries {
		if row, shown := rows[entry]; shown {
			all = append(all, row)
		}
	}
	return all
}

// rows takes the entries of one name, the highest first.
func (l layering) rows(stack []*config.Entry) []Row {
	top := l.winner(stack)
	if l.trust.Approves(top.Entry) {
		return []Row{top}
	}
	global := slices.IndexFunc(top.Hides, func(e *config.Entry) bool { return e.Source == config.SourceGlobal })
	reason := message.New("servers.untrusted")
	if l.trust.Trusted {
		reason = message.New("servers.changed-since-trusted")
	} else if global >= 0 {
		blocked := Row{Entry: top.Entry, Denied: api.StateBlocked, Reason: reason, Hides: top.Hides[:global]}
		return []Row{blocked, l.winner(top.Hides[global:])}
	}
	if top.Denied == "" {
		top.Denied, top.Reason = api.StateBlocked, reason
	}
	return []Row{top}
}

// winner passes over stubs that are on.
func (l layering) winner(stack []*config.Entry) Row {
	for {
		entry := stack[0]
		on, set := l.switches.lookUp(l.root, l.main, entry)
		if entry.Stub && on && len(stack) > 1 {
			stack = stack[1:]
			continue
		}
		row := Row{Entry: entry, Hides: stack[1:], InEffect: true}
		if !on {
			row.Denied, row.Reason = api.StateDisabled, l.disabledReason(entry, set)
		}
		return row
	}
}

func (l layering) disabledReason(entry *config.Entry, switched bool) message.Message {
	switch {
	case l.switches.unknown:
		return message.New("config.switches-unknown")
	case switched:
		return message.New("config.switched-off")
	case entry.Dialect == config.Mogick:
		return message.New("config.not-enabled")
	}
	return message.New("config.off-in-file")
}
