// Package yamledit sets and deletes keys in a YAML document, and leaves every other byte as it is.
package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcpool/backend/internal/config/keypath"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/message"
)

// Set gives the key at path a value, or deletes it for nil. See keypath for paths through lists.
func Set(text []byte, path []string, value any) ([]byte, error) {
	return keypath.Format{Decode: Decode, Splice: splice}.Set(text, path, value)
}

// Decode returns the mapping that a text holds, or a *userfile.SyntaxError.
func Decode(text []byte) (keypath.Object, error) {
	var tree keypath.Object
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&tree)
	if err == nil {
		if err = decoder.Decode(new(any)); err == nil {
			return nil, &userfile.SyntaxError{Line: 1, Reason: message.New("syntax.several-documents")}
		}
	}
	if errors.Is(err, io.EOF) {
		if tree == nil {
			tree = keypath.Object{}
		}
		return tree, nil
	}
	// The library's error has its line only in its text, and may go on to quote a value.
	line, reason := 1, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:"))
	if _, err := fmt.Sscanf(reason, "line %d:", &line); err == nil {
		_, reason, _ = strings.Cut(reason, ": ")
	}
	reason, _, _ = strings.Cut(reason, " `")
	return nil, &userfile.SyntaxError{Line: line, Reason: message.New("syntax.not-yaml", "cause", reason)}
}

var errLayout = errors.New("not a block of lines")

// document is a text as lines, each with its line end.
type document struct {
	lines   []string
	newline string
}

// member is a key of a block mapping with its value, or an item of a block list.
type member struct {
	name  string
	value *yaml.Node
	// It spans lines[start:end], and its key or dash stands at column.
	start, end, column int
}

func splice(text []byte, path []string, value any) ([]byte, error) {
	d := document{lines: slices.Collect(strings.Lines(string(text))), newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	} else if len(root.Content) == 0 || root.Content[0].Tag == "!!null" {
		return d.write(len(d.lines), len(d.lines), "", nest(path, value))
	}
	return d.edit(root.Content[0], path, value)
}

func (d document) edit(parent *yaml.Node, path []string, value any) ([]byte, error) {
	members := d.members(parent)
	if len(members) == 0 {
		return nil, errLayout
	}
	wrapped := nest(path, value)
	if parent.Kind == yaml.SequenceNode {
		wrapped = []any{nest(path[1:], value)}
	}
	i := slices.IndexFunc(members, func(m member) bool { return m.name == path[0] })
	if i < 0 {
		last := members[len(members)-1]
		return d.write(last.end, last.end, strings.Repeat(" ", last.column), wrapped)
	}
	m := members[i]
	lead := d.lines[m.start][:m.column]
	switch {
	case len(path) > 1:
		return d.edit(m.value, path[1:], value)
	case value != nil:
		return d.write(m.start, m.end, lead, wrapped)
	case len(members) == 1:
		return nil, errLayout // the parent would become null
	case strings.TrimSpace(lead) != "" && i == 0: // the next key takes over the list item's dash
		next := members[1]
		d.lines[next.start] = lead + d.lines[next.start][next.column:]
	}
	return []byte(strings.Join(slices.Delete(d.lines, m.start, m.end), "")), nil
}

// members returns none for a value that is not laid out as a block.
func (d document) members(parent *yaml.Node) (members []member) {
	if parent.Style&yaml.FlowStyle != 0 {
		return nil
	}
	for i, node := range parent.Content {
		m := member{value: node, start: node.Line - 1, column: parent.Column - 1}
		switch {
		case parent.Kind == yaml.SequenceNode:
			var item struct{ Name string }
			_ = node.Decode(&item) // an item that is no mapping has no name
			m.name = item.Name
		case i%2 == 1:
			continue
		default:
			m.name, m.value, m.column = node.Value, parent.Content[i+1], node.Column-1
		}
		if m.start >= len(d.lines) || m.column >= len(d.lines[m.start]) {
			return nil
		}
		m.end = d.endOf(m, parent.Kind == yaml.MappingNode)
		members = append(members, m)
	}
	return members
}

// endOf leaves the blank lines and comments after a member to whatever follows.
func (d document) endOf(m member, isKey bool) int {
	end := m.start + 1
	for i := end; i < len(d.lines); i++ {
		content := strings.TrimLeft(d.lines[i], " ")
		indent := len(d.lines[i]) - len(content)
		switch content = strings.TrimSpace(content); {
		case content == "" || content[0] == '#':
		case indent > m.column, indent == m.column && isKey && (content == "-" || strings.HasPrefix(content, "- ")):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

// write replaces lines by a value. lead stands before its first line, and as much space before the others.
func (d document) write(start, end int, lead string, value any) ([]byte, error) {
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	text := []byte(strings.Join(d.lines[:start], ""))
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, d.newline...)
	}
	for line := range strings.Lines(encoded.String()) {
		text = append(text, lead+strings.TrimSuffix(line, "\n")+d.newline...)
		lead = strings.Repeat(" ", len(lead))
	}
	return append(text, strings.Join(d.lines[end:], "")...), nil
}

func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = keypath.Object{key: value}
	}
	return value
}
