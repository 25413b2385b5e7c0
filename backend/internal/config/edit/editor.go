// Package edit changes config files for the user: one entry or setting at a time, with credentials kept out of them.
package edit

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// undoDepth is how many removals can be undone.
const undoDepth = 16

// Editor edits one user's files. It is safe for concurrent use, and the registry is current after each edit.
type Editor struct {
	dirs        state.Dirs
	registry    *registry.Registry
	stageSecret StageSecret
	// tagKey makes the masks that Inspect hands out and Add takes back.
	tagKey string
	// removals stay in memory, since an entry may hold credentials.
	removals *lru.Cache[string, removal]
}

// New returns an Editor.
func New(dirs state.Dirs, registry *registry.Registry, stageSecret StageSecret) *Editor {
	removals, _ := lru.New[string, removal](undoDepth)
	return &Editor{dirs: dirs, registry: registry, stageSecret: stageSecret, tagKey: rand.Text(), removals: removals}
}

// destination is which files a request means.
type destination struct {
	global, own, private bool
	file                 string
}

// places returns the files that an edit may go to, the higher first.
func (e *Editor) places(root string, to destination) ([]config.Place, error) {
	checkout, global := config.FindCheckout(root), config.GlobalPlaces(e.dirs, e.registry.Settings())
	switch {
	case to.private && (to.global || to.own):
		return nil, api.Fail(api.CodeInvalid, "edit.private-and-global")
	case to.file != "" && !to.private:
		places := slices.DeleteFunc(slices.Concat(checkout.Places(), global), func(place config.Place) bool { return place.Path != to.file })
		if len(places) == 0 {
			return nil, api.Fail(api.CodeNotFound, "edit.not-a-config-file", "file", to.file)
		}
		return places, nil
	case to.own:
		return global[:1], nil
	case to.global:
		return global, nil
	case root == "":
		return nil, api.Fail(api.CodeInvalid, "edit.no-project")
	case to.private:
		return []config.Place{config.PrivatePlace(e.dirs, checkout)}, nil
	}
	return checkout.Places(), nil
}

// holding is a file as it is now, and its entry of some name.
type holding struct {
	place config.Place
	text  []byte
	// entry is nil where the name is new.
	entry *config.Entry
}

// holder returns the highest file that has the name, else the highest. A fault in a lower one stops no addition.
func holder(places []config.Place, name string) (holding, error) {
	highest, err := read(places[0], name)
	if err != nil || highest.entry != nil {
		return highest, refusal(err)
	}
	for _, place := range places[1:] {
		if found, _ := read(place, name); found.entry != nil {
			return found, nil
		}
	}
	return highest, nil
}

func read(place config.Place, name string) (holding, error) {
	text, err := userfile.Read(place.Path, config.MaxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return holding{}, err
	}
	file, err := config.Parse(place, text)
	if err != nil {
		return holding{}, err
	}
	return holding{place, text, file.Find(name)}, nil
}

// update changes a file for a request from the project at root, which is current when it returns.
func (e *Editor) update(ctx context.Context, root string, place config.Place, change func(text []byte) ([]byte, error)) error {
	options := userfile.Options{Limit: config.MaxFileSize, Mode: 0o600}
	if place.Source == config.SourceProject {
		options.Mode = 0o644
	}
	defer e.registry.Refresh(root)
	return refusal(userfile.Update(ctx, e.dirs, place.Path, options, change))
}

// refusal gives an error its kind.
func refusal(err error) error {
	if _, worded := errors.AsType[*api.Error](err); worded || err == nil {
		return err
	} else if _, inFile := errors.AsType[*config.Error](err); inFile {
		return api.Fail(api.CodeInvalid, "edit.bad-file", "cause", err)
	}
	return api.Failure(err)
}

func invalid(err error) error { return &api.Error{Code: api.CodeInvalid, Message: message.Of(err)} }
