package edit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// addition is an entry on its way into a file.
type addition struct {
	root   string
	target holding
	// entry is in the common dialect, with masked values restored.
	entry *config.Entry
	// digest, if set, is what the target's entry must still be.
	digest string
	hints  []message.Message
}

// Add saves an entry, or replaces the one of its name in the file that holds it. In a project it is approved alone.
func (e *Editor) Add(ctx context.Context, request api.AddRequest) (api.AddResult, error) {
	a, err := e.prepare(request)
	if err != nil {
		return api.AddResult{}, err
	}
	moved, err := a.applyPolicy(request.Secrets)
	if err != nil {
		return api.AddResult{}, err
	}
	saved, err := a.asSaved()
	if err != nil {
		return api.AddResult{}, err
	}
	var old *config.Entry
	err = e.withSecrets(ctx, saved, moved, func() (err error) {
		// Approval comes first, so that no session sees the entry blocked in between.
		if saved.Source == config.SourceProject {
			if err := e.registry.Approve(a.root, saved); err != nil {
				return err
			}
		}
		old, err = e.write(ctx, a, saved)
		return err
	})
	if err == nil && old == nil {
		err = e.registry.ForgetSwitches(a.root, saved)
	}
	if err != nil {
		return api.AddResult{}, err
	}
	result := api.AddResult{File: saved.File, Stored: idsOf(moved), Hints: slices.Concat(hints(saved), a.hints, e.layerHints(a.root, saved))}
	if old != nil {
		result.Replaced = cmp.Or(old.Target(), string(old.Mask(old.JSON, e.tag)))
		result.Dropped = droppedKeys(old.Common(), saved.Common())
	}
	return result, nil
}

// Draft returns the entry as Add would save it, but with its credentials in place.
func (e *Editor) Draft(request api.AddRequest) (*config.Entry, error) {
	a, err := e.prepare(request)
	if err != nil {
		return nil, err
	}
	return a.asSaved()
}

func (e *Editor) prepare(request api.AddRequest) (*addition, error) {
	root, err := config.FindProject(request.Dir, e.dirs)
	if err != nil {
		return nil, err
	}
	places, err := e.places(root, destination{request.Global, request.Own, request.Private, request.File})
	if err != nil {
		return nil, err
	}
	a := &addition{root: root, digest: request.Digest, entry: config.ParseEntry(request.Name, request.Entry)}
	if a.entry.Err != nil {
		return nil, invalid(a.entry.Err)
	} else if a.entry.Self() {
		return nil, api.Fail(api.CodeInvalid, "edit.self")
	}
	if a.target, err = holder(places, request.Name); err != nil {
		return nil, err
	} else if err := a.checkUnchanged(a.target.entry); err != nil {
		return nil, err
	} else if err := e.unmask(a); err != nil {
		return nil, err
	}
	if request.Global && !request.Own && request.File == "" {
		err = e.chooseGlobalFile(a, request.Secrets)
	}
	return a, err
}

// chooseGlobalFile puts a new entry into JeikCode's file, and keeps out of it what JeikCode would misread.
func (e *Editor) chooseGlobalFile(a *addition, policy api.SecretPolicy) (err error) {
	jeikCode, old := config.JeikCodePlace(e.dirs), a.target.entry
	found, _ := credentialsOf(a.entry, nil)
	suits := a.entry.SuitsJeikCode() && (policy != api.SecretsToKeychain || len(found) == 0)
	switch {
	case old == nil && suits:
		a.target, err = read(jeikCode, a.entry.Name)
	case old != nil && !suits && a.target.place == jeikCode && old.SuitsJeikCode():
		a.digest, a.hints = "", []message.Message{message.New("edit.kept-for-jeikcode", "file", jeikCode.Path)}
		a.target, err = read(config.OwnPlace(e.dirs), a.entry.Name)
	}
	return refusal(err)
}

// checkUnchanged refuses to replace anything but the entry that the user was shown.
func (a *addition) checkUnchanged(now *config.Entry) error {
	if a.digest == "" || now != nil && digestOf(now) == a.digest {
		return nil
	}
	return api.Fail(api.CodeConflict, "edit.changed-on-disk", "name", a.entry.Name, "file", a.target.place.Path)
}

// digestOf is short, so that it says little about a credential in the entry.
func digestOf(entry *config.Entry) string { return fmt.Sprintf("%.4x", sha256.Sum256(entry.JSON)) }

// asSaved tries the edit on the file's text, and returns the entry as it would be read back.
func (a *addition) asSaved() (*config.Entry, error) {
	place, value := a.target.place, a.entry.JSON
	if place.Dialect == config.Mogick {
		var literal bool
		if value, literal = a.entry.Mogick(); !literal {
			return nil, a.noVariables(api.CodeInvalid)
		}
	}
	text, err := config.Put(place, a.target.text, a.entry.Name, value)
	if err != nil {
		return nil, refusal(err)
	}
	file, err := config.Parse(place, text)
	if err != nil {
		return nil, refusal(err)
	}
	return file.Find(a.entry.Name), nil
}

func (a *addition) noVariables(code api.Code) error {
	return api.Fail(code, "edit.no-variables", "name", a.entry.Name, "file", a.target.place.Path)
}

// write returns the entry that it replaced, if any.
func (e *Editor) write(ctx context.Context, a *addition, entry *config.Entry) (old *config.Entry, err error) {
	place := a.target.place
	err = e.update(ctx, a.root, place, func(text []byte) ([]byte, error) {
		file, err := config.Parse(place, text)
		if err != nil {
			return nil, err
		}
		old = file.Find(entry.Name)
		if err := a.checkUnchanged(old); err != nil {
			return nil, err
		}
		return config.Put(place, text, entry.Name, entry.JSON)
	})
	return old, err
}

// layerHints says so where the entry just saved is hidden by another, or overridden by the user's choices.
func (e *Editor) layerHints(root string, saved *config.Entry) []message.Message {
	isSaved := func(entry *config.Entry) bool {
		return entry.Name == saved.Name && entry.SecretFile() == saved.SecretFile()
	}
	for _, row := range e.registry.Effective(root).Rows {
		if slices.ContainsFunc(row.Hides, isSaved) {
			return []message.Message{message.New("edit.hidden", "name", saved.Name, "file", row.Entry.File)}
		} else if isSaved(row.Entry) && row.Entry.Choices != nil {
			return []message.Message{message.New("edit.choices-apply", "name", saved.Name, "choices", string(row.Entry.Choices))}
		}
	}
	return nil
}
