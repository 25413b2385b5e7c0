package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

const longestLabel = 64

var labelBefore = config.Pattern(`(?:[\w-]+=|--[\w-]+ +)["']?$`)

// credential is a literal one, and the id under which it would go to the keychain.
type credential struct{ id, value string }

// credentialsOf lists an entry's literal credentials but the known ones, and returns its JSON with references to them.
func credentialsOf(entry *config.Entry, known []credential) (found []credential, withReferences []byte) {
	written, taken := map[string]string{}, takenIDs{}
	for _, c := range known {
		written[c.value] = c.value
	}
	for _, id := range entry.SecretIDs() {
		taken[id] = 1
	}
	withReferences = config.Rewrite(entry.JSON, func(at config.Value) string {
		spans := entry.Credentials(at)
		return redact.Replace(at.Text, spans, func(value string) string {
			if written[value] == "" {
				id := taken.claim(labelOf(at, value, spans))
				found, written[value] = append(found, credential{id, value}), "${secret:"+id+"}"
			}
			return written[value]
		})
	})
	return found, withReferences
}

// takenIDs holds, for each id in use, the last number that was put after it.
type takenIDs map[string]int

func (taken takenIDs) claim(label string) string {
	id := label
	for taken[id] > 0 {
		taken[label]++
		id = fmt.Sprintf("%s-%d", label, taken[label])
	}
	taken[id] = 1
	return id
}

// labelOf names a credential after the word just before it, as in --token=VALUE, else after its variable, flag or key.
func labelOf(at config.Value, value string, spans []redact.Span) string {
	lastWord := func(text string) string {
		words := strings.FieldsFunc(text, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
		})
		if len(words) == 0 {
			return ""
		}
		return strings.Trim(words[len(words)-1], "-")
	}
	start := spans[slices.IndexFunc(spans, func(span redact.Span) bool { return strings.HasPrefix(at.Text[span.Start:], value) })].Start
	before := labelBefore().FindString(at.Text[max(0, start-longestLabel):start])
	name := at.Name
	if len(name) == len("-c") && name[0] == '-' {
		name = "" // one letter tells nobody what is meant
	}
	return cmp.Or(lastWord(before), lastWord(name), lastWord(at.Key), "secret")
}

// applyPolicy returns the credentials that are bound for the keychain. With no policy, those that a project's file
// holds already may stay.
func (a *addition) applyPolicy(policy api.SecretPolicy) ([]credential, error) {
	var held []credential
	if old := a.target.entry; old != nil && policy == "" {
		held, _ = credentialsOf(config.ParseEntry(old.Name, old.Common()), nil)
	}
	found, withReferences := credentialsOf(a.entry, held)
	switch {
	case !slices.Contains([]api.SecretPolicy{"", api.SecretsLiteral, api.SecretsToKeychain}, policy):
		return nil, api.Fail(api.CodeInvalid, "edit.unknown-policy", "policy", string(policy))
	case len(found) == 0 || policy == api.SecretsLiteral || policy == "" && a.target.place.Source != config.SourceProject:
		return nil, nil
	case policy == "":
		return nil, api.Fail(api.CodeLiteralSecret, "edit.literal-secret", "ids", idsOf(found), "file", a.target.place.Path)
	case a.target.place.Dialect == config.Mogick:
		return nil, a.noVariables(api.CodeLiteralSecret)
	}
	a.entry = config.ParseEntry(a.entry.Name, withReferences)
	return found, nil
}

func idsOf(credentials []credential) (ids []string) {
	for _, c := range credentials {
		ids = append(ids, c.id)
	}
	return ids
}

func (e *Editor) tag(credential string) string { return redact.Tagged(e.tagKey, credential) }

// Inspect returns a row's entry and those that it hides. Add takes their masks back for the values.
func (e *Editor) Inspect(row registry.Row) api.Inspection {
	written := func(entry *config.Entry) api.WrittenEntry {
		literal, _ := credentialsOf(entry, nil)
		return api.WrittenEntry{
			File: entry.File, Line: entry.Line, Digest: digestOf(entry), Literal: idsOf(literal),
			Text: config.Indent(entry.Mask(entry.JSON, e.tag)), Common: entry.Mask(entry.Common(), e.tag),
		}
	}
	inspection := api.Inspection{Entry: written(row.Entry), Hidden: []api.WrittenEntry{}, Choices: e.Choices(row.Entry)}
	for _, hidden := range row.Hides {
		inspection.Hidden = append(inspection.Hidden, written(hidden))
	}
	return inspection
}

// unmask restores masked values, from any entry so that they survive a rename or a move. It takes none from an entry
// that awaits approval: saving would approve what the user never saw.
func (e *Editor) unmask(a *addition) error {
	if !strings.Contains(string(a.entry.Essence()), redact.Hidden) {
		return nil
	}
	values := map[string]string{}
	for _, row := range e.registry.Effective(a.root).Rows {
		for _, entry := range append([]*config.Entry{row.Entry}, row.Hides...) {
			if e.registry.Approved(a.root, entry) {
				entry.Mask(entry.Common(), func(value string) string {
					values[e.tag(value)] = value
					return value
				})
			}
		}
	}
	var err error
	a.entry = config.ParseEntry(a.entry.Name, config.Rewrite(a.entry.JSON, func(at config.Value) string {
		text := redact.Tags().ReplaceAllStringFunc(at.Text, func(mask string) string { return cmp.Or(values[mask], mask) })
		if strings.Contains(text, redact.Hidden) {
			err = api.Fail(api.CodeConflict, "edit.mask-unknown", "key", cmp.Or(at.Name, at.Key))
		}
		return text
	}))
	return err
}

// StageSecret puts the value of one server's ${secret:ID} into the keychain. Settling keeps it, or brings back what was there.
type StageSecret = func(ctx context.Context, file, server, id, value string) (settle func(keep bool) error, err error)

// withSecrets stores an entry's secrets ahead of save, so that it never lacks them, and takes them back if anything fails.
func (e *Editor) withSecrets(ctx context.Context, entry *config.Entry, secrets []credential, save func() error) error {
	if len(secrets) == 0 {
		return save()
	}
	first := secrets[0]
	settle, err := e.stageSecret(ctx, entry.SecretFile(), entry.Name, first.id, first.value)
	if err != nil {
		return message.Error("edit.secret-not-stored", "id", first.id, "cause", err)
	}
	err = e.withSecrets(ctx, entry, secrets[1:], save)
	if stuck := settle(err == nil); stuck != nil {
		return api.Fail(api.CodeFailed, "edit.secret-stuck", "cause", cmp.Or(err, stuck), "id", first.id)
	}
	return err
}
