package status

import (
	"encoding/json"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/message"
)

// explainSharing says who shares the row's processes, and offers to share those that are apart only for want of evidence.
func (r *row) explainSharing() {
	sharing := r.lead.Sharing
	r.Scope, r.AcrossProjects, r.Why, r.WhyText = sharing.Scope, sharing.AcrossProjects, sharing.Why, why(sharing)
	if sharing.Why == api.WhyAsBefore {
		r.Share = offer("scope", `"project"`, r.Instances)
	}
}

func why(sharing resolve.Sharing) message.Message {
	switch sharing.Why {
	case api.WhyChosen:
		return message.New("status.why-chosen")
	case api.WhyKnownStateful:
		return message.New("status.why-known-stateful")
	case api.WhyKnownStateless:
		return message.New("status.why-known-stateless")
	case api.WhyStateTool:
		return message.New("status.why-state-tool", "tool", sharing.Tool)
	case api.WhyStrayQuestion:
		return message.New("status.why-stray-question")
	case api.WhySeveralRoots:
		return message.New("status.why-several-roots")
	case api.WhyReadOnly:
		return message.New("status.why-read-only")
	case api.WhyAsBefore:
		return message.New("status.why-as-before")
	}
	return message.New("status.why-default")
}

// offer is nil unless one process in place of these would save memory.
func offer(key, value string, instances []api.Instance) *api.ShareOffer {
	var sum, largest uint64
	for _, instance := range instances {
		sum, largest = sum+instance.MemoryBytes, max(largest, instance.MemoryBytes)
	}
	if sum == largest {
		return nil
	}
	return &api.ShareOffer{Choices: map[string]json.RawMessage{key: json.RawMessage(value)}, SavesBytes: sum - largest}
}

// offerAcrossProjects finds the global servers that run alike in several projects, though nothing says that they must.
func offerAcrossProjects(projects []*report) {
	alike := map[string][]*row{}
	for _, p := range projects {
		for _, r := range p.rows {
			s := r.lead
			if s.Runnable() && s.Entry.Source == config.SourceGlobal && s.Entry.AcrossProjects == nil && !s.Entry.NamesFolder() &&
				!s.PerSession() && !s.Known && len(r.Instances) > 0 {
				id := state.Digest(slices.Concat([]string{s.Name(), s.Launch.Command}, s.Launch.Args, s.Launch.Env)...)
				alike[id] = append(alike[id], r)
			}
		}
	}
	for _, rows := range alike {
		var instances []api.Instance
		for _, r := range rows {
			instances = append(instances, r.Instances[0])
		}
		for _, r := range rows {
			r.Share = offer("acrossProjects", "true", instances)
		}
	}
}
