package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/api"
	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/message"
)

// The limits of one file. Past them it is refused whole.
const (
	MaxFileSize = 4 << 20
	MaxServers  = 1000
)

// File is what one config file says.
type File struct {
	Place
	Entries  []*Entry
	Problems []api.Problem
	// Wrapper is the key path of the object to which a new entry belongs.
	Wrapper []string
	// List says that the servers are in Mogick's old array form.
	List bool
	// Projects holds the parts of the pool's own file, by the project's folder.
	Projects map[string]*File

	choices map[string]choices
}

func newFile(place Place) *File {
	return &File{Place: place, Wrapper: place.keyPath(wrappers(place.Dialect)[0]), Projects: map[string]*File{}, choices: map[string]choices{}}
}

// Find returns the entry of that name, or nil.
func (f *File) Find(name string) *Entry {
	if i := slices.IndexFunc(f.Entries, func(e *Entry) bool { return e.Name == name }); i >= 0 {
		return f.Entries[i]
	}
	return nil
}

// Empty reports whether the file says nothing.
func (f *File) Empty() bool { return len(f.Entries)+len(f.Projects)+len(f.choices) == 0 }

// Error is a fault in a file, or in one of its entries.
type Error struct {
	File   string
	Line   int
	Reason message.Message
}

func (e *Error) Error() string { return e.Words().String() }

// Words returns the fault with its place.
func (e *Error) Words() message.Message {
	if e.File == "" {
		return e.Reason
	}
	return message.New("common.about", "subject", fmt.Sprintf("%s:%d", e.File, e.Line), "cause", e.Reason)
}

// errorAt returns the catalog's message id, with its fix, as a fault at a line.
func errorAt(file string, line int, id string, args ...any) *Error {
	return &Error{file, line, message.Of(message.Error(id, args...))}
}

// ProblemOf reports an error in reading the file at path.
func ProblemOf(path string, err error) api.Problem {
	if located, ok := errors.AsType[*Error](err); ok {
		return api.Problem{File: path, Line: located.Line, Message: message.New("config.at-line", "line", located.Line, "reason", located.Reason)}
	}
	return api.Problem{File: path, Message: message.Of(err)}
}

// Parse reads a file's text. A bad entry is kept, with its Err; an error means that the file cannot be used at all.
func Parse(place Place, text []byte) (*File, error) {
	root, err := jsonedit.Parse(text)
	if syntax, ok := errors.AsType[*userfile.SyntaxError](err); ok {
		return nil, &Error{place.Path, syntax.Line, syntax.Reason}
	}
	whole := place
	if place.Project != "" {
		whole.Source, whole.Project = SourceGlobal, ""
	}
	p := newParser(whole, text)
	if root.Value != nil {
		if err := p.readTop(root); err != nil {
			return nil, err
		}
	}
	if place.Project != "" {
		return p.file.Part(place), nil
	}
	return p.file, nil
}

// ParseEntry reads one entry in the common dialect that belongs to no file.
func ParseEntry(name string, text []byte) *Entry {
	value, err := jsonedit.Parse(text)
	if err != nil || value.Value == nil {
		return &Entry{Name: name, Err: errorAt("", 1, "config.server-not-an-object")}
	}
	return newParser(Place{}, text).readEntry(name, value, value)
}

type parser struct {
	file *File
	// lineEnds makes finding a line logarithmic, so that reading stays linear in the number of entries.
	lineEnds []int
	index    map[string]int
	// firstFault is the first problem or warning that was reported.
	firstFault error
}

func newParser(place Place, text []byte) *parser {
	p := &parser{file: newFile(place), index: map[string]int{}}
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		p.lineEnds = append(p.lineEnds, end)
	}
	return p
}

func wrappers(dialect Dialect) []string {
	if dialect == Mogick {
		return []string{"servers"}
	}
	return []string{"mcpServers", "servers"}
}

func (p *parser) lineOf(value hujson.Value) int {
	before, _ := slices.BinarySearch(p.lineEnds, value.StartOffset+1)
	return before + 1
}

func (p *parser) errorAt(value hujson.Value, id string, args ...any) *Error {
	return errorAt(p.file.Path, p.lineOf(value), id, args...)
}

func (p *parser) report(server string, err *Error, warning bool) {
	p.firstFault = cmp.Or(p.firstFault, error(err))
	problem := ProblemOf(p.file.Path, err)
	problem.Server, problem.Warning = server, warning
	p.file.Problems = append(p.file.Problems, problem)
}

func (p *parser) readTop(root hujson.Value) error {
	usual := wrappers(p.file.Dialect)[0]
	if root.Value.Kind() != '{' {
		return p.errorAt(root, "config.file-not-an-object", "wrapper", usual)
	}
	var seen, own []string
	var others []hujson.ObjectMember
	for _, member := range jsonedit.Members(root) {
		switch key := jsonedit.Name(member); {
		case slices.Contains(seen, key) || slices.Contains(own, key):
			return p.errorAt(member.Name, "config.section-twice", "key", key)
		case p.file.Own && (key == keyChoices || key == keyProjects && p.file.Project == ""):
			own = append(own, key)
			if err := p.readOwnKey(key, member.Value); err != nil {
				return err
			}
		case slices.Contains(wrappers(p.file.Dialect), key):
			seen = append(seen, key)
			if err := p.readWrapper(key, member.Value); err != nil {
				return err
			}
		case member.Value.Value.Kind() == '{':
			others = append(others, member)
		}
	}
	switch {
	case len(seen) > 0:
		p.file.Wrapper = p.file.keyPath(seen[0])
	case DefinesServer(root):
		return p.errorAt(root, "config.unnamed", "wrapper", usual)
	case p.file.Dialect == Common && !slices.ContainsFunc(others, holdsServers):
		if len(others) > 0 {
			p.file.Wrapper = p.file.keyPath()
		}
		return p.readMembers(nil, others)
	}
	p.reportStrays(others)
	return nil
}

// reportStrays speaks up for servers in the wrong place, which would otherwise pass as unknown keys.
func (p *parser) reportStrays(members []hujson.ObjectMember) {
	for _, member := range members {
		if len(p.file.Problems) < MaxServers && (DefinesServer(member.Value) || holdsServers(member)) {
			stray := p.errorAt(member.Name, "config.stray", "key", jsonedit.Name(member), "wrapper", wrappers(p.file.Dialect)[0])
			p.report("", stray, len(p.file.Entries) > 0)
		}
	}
}

// DefinesServer reports whether a value is an object with a command or a URL.
func DefinesServer(value hujson.Value) bool {
	return slices.ContainsFunc(append([]string{"command"}, urlKeys...), func(key string) bool {
		found := jsonedit.Member(value, key)
		return found != nil && (found.Value.Kind() == '"' || found.Value.Kind() == '[')
	})
}

// holdsServers spots a wrapper under a name that we do not read, such as "mcp_servers" or "mcp".
func holdsServers(wrapper hujson.ObjectMember) bool {
	return !DefinesServer(wrapper.Value) && slices.ContainsFunc(jsonedit.Members(wrapper.Value), func(m hujson.ObjectMember) bool {
		return DefinesServer(m.Value) && jsonedit.Name(m) != "transport" || jsonedit.Name(m) == "servers"
	})
}

func (p *parser) readWrapper(key string, wrapper hujson.Value) error {
	list, isList := wrapper.Value.(*hujson.Array)
	switch kind := wrapper.Value.Kind(); {
	case kind == '{' || kind == 'n':
		return p.readMembers([]string{key}, jsonedit.Members(wrapper))
	case !isList || p.file.Dialect != Mogick:
		return p.errorAt(wrapper, "config.bad-wrapper", "key", key)
	case len(list.Elements) > MaxServers:
		return p.tooMany(list.Elements[MaxServers])
	}
	p.file.List = true
	return p.readMembers([]string{key}, p.nameElements(list))
}

// nameElements turns entries that carry a "name" into members, so that both forms read the same.
func (p *parser) nameElements(list *hujson.Array) (members []hujson.ObjectMember) {
	for _, element := range list.Elements {
		name := elementName(element)
		if name == nil {
			p.report("", p.errorAt(element, "config.element-unnamed"), false)
			continue
		}
		member := hujson.ObjectMember{Name: *name, Value: element}
		member.Name.StartOffset = element.StartOffset
		member.Value.Value = &hujson.Object{Members: slices.DeleteFunc(jsonedit.Members(element), func(m hujson.ObjectMember) bool {
			return jsonedit.Name(m) == "name"
		})}
		members = append(members, member)
	}
	return members
}

func (p *parser) tooMany(at hujson.Value) error {
	return p.errorAt(at, "config.too-many", "limit", MaxServers)
}

func isComment(member hujson.ObjectMember) bool {
	return member.Value.Value.Kind() == '"' && IsCommentKey(jsonedit.Name(member))
}

// IsCommentKey reports whether a key is one that people use for a comment in plain JSON, such as "//" or "_note".
func IsCommentKey(key string) bool { return strings.IndexAny(key, "/_$#") == 0 }

func (p *parser) readMembers(wrapper []string, members []hujson.ObjectMember) error {
	if room := MaxServers - len(p.file.Entries); len(members) > room {
		return p.tooMany(members[room].Name)
	}
	for _, member := range members {
		name := jsonedit.Name(member)
		if isComment(member) {
			continue
		}
		entry := p.readEntry(name, member.Name, member.Value)
		entry.KeyPath = p.file.keyPath(append(slices.Clone(wrapper), name)...)
		if i, repeated := p.index[name]; repeated {
			p.report(name, p.errorAt(member.Name, "config.name-twice", "name", name, "line", p.file.Entries[i].Line), true)
			p.file.Entries[i] = entry
			continue
		}
		p.index[name] = len(p.file.Entries)
		p.file.Entries = append(p.file.Entries, entry)
	}
	return nil
}
