package edit

import (
	"context"
	"encoding/json"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// Choose stores the user's own choices about an entry of any file, in the pool's own file. A nil value takes one back.
// A choice about a global entry holds in all projects.
func (e *Editor) Choose(ctx context.Context, root string, entry *config.Entry, choices map[string]any) error {
	values := map[string]json.RawMessage{}
	for key, value := range choices {
		values[key] = config.Encode(value)
	}
	if err := config.CheckChoices(config.Encode(values)); err != nil {
		return invalid(err)
	}
	switchesOn := func(key string) bool { return !slices.Contains([]string{"", "null", "false"}, string(values[key])) }
	place := config.OwnPlace(e.dirs)
	switch {
	case entry.Source == config.SourceHost:
		return api.Fail(api.CodeInvalid, "config.host-entry", "name", entry.Name)
	case entry.Transport != config.TransportStdio && switchesOn("sandbox"):
		return api.Fail(api.CodeInvalid, "edit.remote-sandbox", "name", entry.Name)
	case entry.Source != config.SourceGlobal && switchesOn("acrossProjects"):
		return api.Fail(api.CodeInvalid, "edit.not-global", "name", entry.Name)
	case entry.Source != config.SourceGlobal:
		place = config.PrivatePlace(e.dirs, config.FindCheckout(root))
	}
	return e.update(ctx, root, place, func(text []byte) ([]byte, error) { return config.Choose(place, text, entry.Name, values) })
}

// Choices returns what the user has chosen about an entry. All that the pool's own file says counts as chosen.
func (e *Editor) Choices(entry *config.Entry) map[string]json.RawMessage {
	var written map[string]json.RawMessage
	if entry.File == config.OwnPlace(e.dirs).Path {
		_ = json.Unmarshal(entry.JSON, &written)
	}
	_ = json.Unmarshal(entry.Choices, &written)
	choices := map[string]json.RawMessage{}
	for _, key := range config.ChoiceKeys {
		if written[key] != nil {
			choices[key] = written[key]
		}
	}
	return choices
}
