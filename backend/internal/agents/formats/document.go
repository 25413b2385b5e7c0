package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/internal/config/keypath"
	"mcpool/backend/internal/config/tomledit"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/internal/config/yamledit"
	"mcpool/backend/message"
)

// MaxFileSize is generous because Claude Code keeps history in its config.
const MaxFileSize = 64 << 20

// Document is a JSON, TOML or YAML file at one moment. It never changes. A missing file has no text.
type Document struct {
	Path string
	Text []byte
	Tree Object
}

// ReadDocument reads a file, which need not exist.
func ReadDocument(path string) (*Document, error) {
	text, err := userfile.Read(path, MaxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Unreadable(path, err)
	}
	return ParseDocument(path, text)
}

// ParseDocument reads a text in the format that its path's extension names.
func ParseDocument(path string, text []byte) (_ *Document, err error) {
	d := &Document{Path: path, Text: text}
	switch filepath.Ext(path) {
	case ".toml":
		d.Tree, err = tomledit.Decode(text)
	case ".yaml":
		d.Tree, err = yamledit.Decode(text)
	default:
		d.Tree, err = decodeJSON(text)
	}
	if err != nil {
		return nil, Unreadable(path, err)
	}
	return d, nil
}

func decodeJSON(text []byte) (tree Object, err error) {
	standard, err := jsonedit.Standard(text)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil || tree == nil {
		return nil, message.Error("agents.not-an-object")
	}
	return tree, nil
}

// Unreadable is the failure to use one of an agent's files.
func Unreadable(path string, cause error) error {
	return api.Fail(api.CodeInvalid, "agents.unreadable", "file", path, "cause", cause)
}

// Get returns nil where there is no such key.
func (d *Document) Get(path ...string) any { return keypath.Get(d.Tree, path...) }

// Object returns nil where there is no table.
func (d *Document) Object(path ...string) Object {
	found, _ := d.Get(path...).(Object)
	return found
}

// Names returns the keys of a table, or the names of a list's items. ok is false for a value that has none.
func (d *Document) Names(path ...string) (names []string, ok bool) {
	switch value := d.Get(path...).(type) {
	case Object:
		return slices.DeleteFunc(slices.Sorted(maps.Keys(value)), func(key string) bool {
			_, isText := value[key].(string)
			return isText && config.IsCommentKey(key)
		}), true
	case []any:
		for _, item := range value {
			if name, isNamed := keypath.Get(item, "name").(string); isNamed {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names, true
	default:
		return nil, value == nil
	}
}

// IsBare reports whether nothing would be lost with the file: it holds no value and no comment.
func (d *Document) IsBare() bool {
	return keypath.Same(d.Tree, nil) && (json.Valid(d.Text) || !bytes.ContainsAny(d.Text, "#/"))
}

// Parses reports whether the agent's own reader takes a file that the pool's does.
func (a *Agent) Parses(d *Document) bool {
	if !a.StrictJSON || len(bytes.TrimSpace(d.Text)) == 0 || json.Valid(d.Text) {
		return true
	}
	root, err := hujson.Parse(d.Text)
	for value := range root.All() { // the last item has something after it only if that is a comma
		if object, ok := value.Value.(*hujson.Object); ok && len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil {
			return false
		} else if list, ok := value.Value.(*hujson.Array); ok && len(list.Elements) > 0 && list.Elements[len(list.Elements)-1].AfterExtra != nil {
			return false
		}
	}
	return a.Comments && err == nil
}

// Edit sets the value at a path, or deletes the key for nil.
type Edit struct {
	Path  []string
	Value any
}

// Diff returns the edits that turn one value into another, key by key, so that the rest keeps its spelling and comments.
func Diff(path []string, from, to any) (edits []Edit) {
	old, _ := from.(Object)
	next, _ := to.(Object)
	if Same(from, to) {
		return nil
	} else if len(next) == 0 || len(old) == 0 && next["command"] == nil && next["cmd"] == nil {
		return []Edit{{path, to}}
	}
	// Keys are set before others are deleted, so that an entry never vanishes from its place.
	for _, key := range slices.SortedFunc(maps.Keys(next), usualOrder) {
		if old == nil && key == "name" { // an item of a list can be found only once it has that
			edits = append(edits, Edit{path, Object{key: next[key]}})
			continue
		}
		edits = append(edits, Diff(append(slices.Clip(path), key), old[key], next[key])...)
	}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if _, stays := next[key]; !stays && old[key] != nil {
			edits = append(edits, Edit{Path: append(slices.Clip(path), key)})
		}
	}
	return edits
}

func usualOrder(a, b string) int {
	last := []string{"args", "cmd", "command", "transport", "type", "name"}
	return cmp.Or(slices.Index(last, b)-slices.Index(last, a), strings.Compare(a, b))
}

// Apply returns the document as it is after some edits.
func (d *Document) Apply(edits []Edit) (_ *Document, err error) {
	if len(edits) == 0 {
		return d, nil
	}
	text := d.Text
	if set := map[string]func([]byte, []string, any) ([]byte, error){".toml": tomledit.Set, ".yaml": yamledit.Set}[filepath.Ext(d.Path)]; set != nil {
		for i := 0; i < len(edits) && err == nil; i++ {
			text, err = set(text, edits[i].Path, edits[i].Value)
		}
	} else {
		text, err = d.applyJSON(edits)
	}
	if err != nil {
		return nil, Unreadable(d.Path, err)
	}
	return ParseDocument(d.Path, text)
}

// applyJSON rewrites a list whole, as jsonedit's paths do not lead into one.
func (d *Document) applyJSON(edits []Edit) (_ []byte, err error) {
	var tree any = d.Tree
	encoded := make([]jsonedit.Edit, len(edits))
	for i, edit := range edits {
		if _, isList := d.Get(edit.Path[0]).([]any); isList {
			if tree, err = keypath.With(tree, edit.Path, edit.Value); err != nil {
				return nil, err
			}
			edit = Edit{edit.Path[:1], keypath.Get(tree, edit.Path[0])}
		}
		if encoded[i].Path = edit.Path; edit.Value != nil {
			encoded[i].Value = config.Encode(edit.Value)
		}
	}
	return jsonedit.Apply(d.Text, encoded)
}

// Strings returns the items of a list as text, and none for any other value.
func Strings(value any) (texts []string) {
	list, _ := value.([]any)
	for _, item := range list {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// Same reports whether two values are equal as JSON.
func Same(a, b any) bool { return bytes.Equal(config.Encode(a), config.Encode(b)) }

// Merge lays one entry over another, key by key.
func Merge(lower, higher Object) Object {
	merged := Object{}
	maps.Copy(merged, lower)
	for key, value := range higher {
		under, _ := merged[key].(Object)
		if over, isTable := value.(Object); isTable && under != nil {
			value = Merge(under, over)
		}
		merged[key] = value
	}
	return merged
}
