package edit

import (
	"bytes"
	"context"
	"crypto/rand"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

// removal is what it takes to undo one.
type removal struct {
	place                  config.Place
	root, name             string
	written, before, after []byte
}

// Remove takes an entry out of the highest file that has it.
func (e *Editor) Remove(ctx context.Context, request api.RemoveRequest) (api.RemoveResult, error) {
	root, err := config.FindProject(request.Dir, e.dirs)
	if err != nil {
		return api.RemoveResult{}, err
	}
	to := destination{request.Global, request.Own, request.Private, request.File}
	places, err := e.places(root, to)
	if err != nil {
		return api.RemoveResult{}, err
	}
	if private := config.PrivatePlace(e.dirs, config.FindCheckout(root)); to == (destination{}) {
		if found, _ := read(private, request.Name); found.entry != nil {
			places = []config.Place{private}
		}
	}
	target, err := holder(places, request.Name)
	if err != nil {
		return api.RemoveResult{}, err
	}
	r := removal{root: root, place: target.place, name: request.Name}
	err = e.update(ctx, r.root, r.place, func(text []byte) (_ []byte, err error) {
		r.before = text
		r.after, r.written, err = config.Cut(r.place, text, r.name)
		return r.after, err
	})
	if err != nil {
		return api.RemoveResult{}, err
	} else if r.written == nil {
		return api.RemoveResult{}, e.notThere(root, places, request)
	}
	undo := rand.Text()
	e.removals.Add(undo, r)
	return api.RemoveResult{File: r.place.Path, Undo: undo}, nil
}

func (e *Editor) notThere(root string, places []config.Place, request api.RemoveRequest) error {
	for _, place := range places {
		if _, err := read(place, request.Name); err != nil {
			return refusal(err)
		}
	}
	var other holding
	if others, err := e.places(root, destination{global: !request.Global}); err == nil {
		other, _ = holder(others, request.Name)
	}
	switch {
	case other.entry == nil:
		return api.Fail(api.CodeNotFound, "edit.not-there", "name", request.Name)
	case request.Global:
		return api.Fail(api.CodeNotFound, "edit.is-in-project", "name", request.Name, "file", other.place.Path)
	default:
		return api.Fail(api.CodeNotFound, "edit.is-global", "name", request.Name, "file", other.place.Path)
	}
}

// Restore undoes a removal: byte for byte if the file has not changed since. It approves nothing.
func (e *Editor) Restore(ctx context.Context, request api.RestoreRequest) error {
	r, known := e.removals.Get(request.Undo)
	if !known {
		return api.Fail(api.CodeNotFound, "edit.cannot-undo")
	}
	err := e.update(ctx, r.root, r.place, func(text []byte) ([]byte, error) {
		if bytes.Equal(text, r.after) {
			return r.before, nil
		}
		if file, err := config.Parse(r.place, text); err == nil && file.Find(r.name) != nil {
			return nil, api.Fail(api.CodeConflict, "edit.name-taken", "file", r.place.Path, "name", r.name)
		}
		return config.Put(r.place, text, r.name, r.written)
	})
	if err == nil {
		e.removals.Remove(request.Undo)
	}
	return err
}
