// Package tomledit sets and deletes keys in a TOML document, and leaves every other byte as it is.
package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mcpool/backend/internal/config/keypath"
	"mcpool/backend/internal/config/userfile"
	"mcpool/backend/message"
)

// Set gives the key at path a value, or deletes it for nil. A new map[string]any becomes a table of its own. See keypath
// for paths through arrays of tables.
func Set(text []byte, path []string, value any) ([]byte, error) {
	return keypath.Format{Decode: Decode, Splice: edit}.Set(text, path, value)
}

func edit(text []byte, path []string, value any) ([]byte, error) {
	statements, err := outline(text)
	if err != nil {
		return nil, err
	}
	// Last first: a key that lost its header would join the table above.
	for _, s := range slices.Backward(statements) {
		switch {
		case shared(s.path, path) < len(path) || s.inline && s.depth >= len(path):
		case len(s.path) == len(path) && !s.isHeader() && value != nil && (s.inline || tablesOf(value) == nil):
			encoded, err := encode(value)
			return splice(text, s.value, s.end, encoded), err
		default:
			start, end := extent(text, s)
			return edit(splice(text, start, end, ""), path, value)
		}
	}
	if value == nil {
		return text, nil
	}
	return insert(text, statements, path, value)
}

func insert(text []byte, statements []statement, path []string, value any) ([]byte, error) {
	encoded, err := encode(value)
	if err != nil {
		return nil, err
	}
	if beside, ok := insertBeside(text, statements, path, encoded); ok {
		return beside, nil
	}
	table, isTable := value.(map[string]any)
	parent := path[:len(path)-1]
	switch {
	case isTable && slices.ContainsFunc(statements, func(s statement) bool { return s.item > 0 && slices.Equal(s.path[:s.item], parent) }):
		return insertTables(text, statements, parent, "[[%s]]", table)
	case slices.ContainsFunc(statements, func(s statement) bool { return s.item > 0 && shared(s.path, path) > s.item }):
		// Within an item, no header can name the way.
	case isTable:
		return insertTables(text, statements, path, "[%s]", table)
	case tablesOf(value) != nil:
		return insertTables(text, statements, path, "[[%s]]", tablesOf(value)...)
	}
	return insertKey(text, statements, path, encoded), nil
}

// tablesOf is nil unless value is a list of tables.
func tablesOf(value any) (tables []map[string]any) {
	list, _ := value.([]any)
	for _, item := range list {
		table, ok := item.(map[string]any)
		if !ok {
			return nil
		}
		tables = append(tables, table)
	}
	return tables
}

// extent is what goes with a statement: its lines and, for a header, the blank line above; or its comma.
func extent(text []byte, s statement) (start, end int) {
	if s.inline {
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(text[s.end:], " \t\r\n"), []byte(",")); ok {
			return s.start, len(text) - len(bytes.TrimLeft(rest, " "))
		}
		return len(bytes.TrimSuffix(bytes.TrimRight(text[:s.start], " \t"), []byte(","))), s.end
	}
	start, end = lineStart(text, s.start), lineEnd(text, s.end)
	if above := lineStart(text, max(start-1, 0)); s.isHeader() && len(bytes.TrimSpace(text[above:start])) == 0 {
		start = above
	}
	return start, end
}

// insertBeside adds a key whose table is an inline or a dotted one, which no header may open again.
func insertBeside(text []byte, statements []statement, path []string, encoded string) ([]byte, bool) {
	var kin statement
	nearest := 1
	for _, s := range statements {
		if common := shared(s.path, path); common >= nearest && common >= s.depth {
			kin, nearest = s, common
		}
	}
	switch {
	case kin.opens && nearest == len(kin.path):
		return splice(text, kin.end-1, kin.end-1, " "+dotted(path[nearest:])+" = "+encoded+" "), true
	case kin.inline:
		return splice(text, kin.end, kin.end, ", "+dotted(path[kin.depth:])+" = "+encoded), true
	case !kin.isHeader() && nearest > kin.depth:
		return insertLine(text, kin, dotted(path[kin.depth:])+" = "+encoded), true
	}
	return nil, false
}

// insertKey adds a key after the last one of its table.
func insertKey(text []byte, statements []statement, path []string, encoded string) []byte {
	table, line := path[:len(path)-1], dotted(path[len(path)-1:])+" = "+encoded
	for _, s := range slices.Backward(statements) {
		if !s.inline && slices.Equal(s.path[:s.depth], table) {
			return insertLine(text, s, line)
		}
	}
	if len(table) == 0 {
		return insertLines(text, 0, line)
	}
	return insertSection(text, statements, table, "["+dotted(table)+"]", line)
}

func insertTables(text []byte, statements []statement, path []string, header string, tables ...map[string]any) ([]byte, error) {
	var lines []string
	for _, table := range tables {
		lines = append(lines, "", fmt.Sprintf(header, dotted(path)))
		for _, key := range slices.Sorted(maps.Keys(table)) {
			encoded, err := encode(table[key])
			if err != nil {
				return nil, err
			}
			lines = append(lines, dotted([]string{key})+" = "+encoded)
		}
	}
	return insertSection(text, statements, path, lines[1:]...), nil
}

// insertSection adds lines after the section of a table's nearest kin, or else at the end.
func insertSection(text []byte, statements []statement, table []string, lines ...string) []byte {
	at, nearest := len(text), 1
	for _, s := range statements {
		if common := shared(s.path[:s.depth], table); !s.inline && common >= nearest {
			at, nearest = lineEnd(text, s.end), common
		}
	}
	if at > 0 {
		lines = append([]string{""}, lines...)
	}
	return insertLines(text, at, lines...)
}

func insertLine(text []byte, after statement, line string) []byte {
	rest := text[lineStart(text, after.start):]
	indent := rest[:len(rest)-len(bytes.TrimLeft(rest, " \t"))]
	return insertLines(text, lineEnd(text, after.end), string(indent)+line)
}

func insertLines(text []byte, at int, lines ...string) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	block := strings.Join(lines, newline) + newline
	if at > 0 && text[at-1] != '\n' {
		block = newline + block
	}
	return splice(text, at, at, block)
}

func splice(text []byte, start, end int, with string) []byte {
	return slices.Concat(text[:start], []byte(with), text[end:])
}

func encode(value any) (string, error) {
	var line strings.Builder
	err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value})
	return strings.TrimSpace(strings.TrimPrefix(line.String(), "v = ")), err
}

func dotted(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		line, _ := toml.Marshal(map[string]int{key: 0}) // every string is a key
		keys[i] = strings.TrimSuffix(string(line), " = 0\n")
	}
	return strings.Join(keys, ".")
}

// Decode returns the tables of a text, or a *userfile.SyntaxError.
func Decode(text []byte) (map[string]any, error) {
	tables := map[string]any{}
	err := toml.Unmarshal(text, &tables)
	if err == nil {
		return tables, nil
	}
	line, column := 1, 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = located.Position()
	}
	reason := userfile.Slip(userfile.From(text, line, column))
	if reason.IsZero() {
		reason = message.New("syntax.not-toml", "cause", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil, &userfile.SyntaxError{Line: line, Reason: reason}
}
