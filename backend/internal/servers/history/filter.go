package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpool/backend/api"
)

// filter is a query made ready for a search. It is for one goroutine.
type filter struct {
	api.HistoryQuery
	// needles are the words, the longest first, and then the query's names, all folded. Of a path only the end counts.
	needles [][]byte
	// folded and foldedFile are buffers.
	folded, foldedFile []byte
}

func newFilter(query api.HistoryQuery) *filter {
	f := &filter{HistoryQuery: query}
	for _, word := range query.Words {
		if filepath.IsAbs(word) && filepath.Dir(word) != word {
			word = filepath.Base(word)
		}
		f.needles = append(f.needles, fold(nil, []byte(inLine(word))))
	}
	slices.SortFunc(f.needles, func(a, b []byte) int { return len(b) - len(a) })
	for key, name := range map[string]string{
		"agent": query.Agent, "session": query.Session, "project": query.Project, "server": query.Server, "outcome": string(query.Outcome),
	} {
		if name != "" {
			f.needles = append(f.needles, fold(nil, slices.Concat([]byte(key+`":`), quoted(name))))
		}
	}
	return f
}

// candidates yields the lines of a file that hold the first needle. It jumps between the places of that needle's rarest
// byte, which is many times faster than looking at each line.
func (f *filter) candidates(file []byte) iter.Seq[[]byte] {
	if len(f.needles) == 0 || len(f.needles[0]) == 0 {
		return bytes.Lines(file)
	}
	f.foldedFile = fold(f.foldedFile, file)
	text, needle := f.foldedFile, f.needles[0]
	sample := text[:min(len(text), 4096)]
	rare := slices.MinFunc(needle, func(a, b byte) int {
		return cmp.Compare(bytes.Count(sample, []byte{a}), bytes.Count(sample, []byte{b}))
	})
	offset := bytes.IndexByte(needle, rare)
	return func(yield func([]byte) bool) {
		for at := offset; at < len(text); at++ {
			skipped := bytes.IndexByte(text[at:], rare)
			if at += skipped; skipped < 0 {
				return
			} else if !bytes.HasPrefix(text[at-offset:], needle) {
				continue
			}
			start := bytes.LastIndexByte(file[:at], '\n') + 1
			line, _, _ := bytes.Cut(file[start:], []byte("\n"))
			if at = start + len(line); !yield(line) {
				return
			}
		}
	}
}

// mayMatch rules out most lines without decoding them, which would take fifty times as long. It alone checks the words.
func (f *filter) mayMatch(line []byte) bool {
	if f.Failed || f.SlowerThanMs > 0 {
		// Only numbers come before a record's duration, and its outcome comes right after.
		_, rest, _ := bytes.Cut(line, []byte(`Ms":`))
		number, rest, _ := bytes.Cut(rest, []byte(","))
		if f.Failed && bytes.HasPrefix(rest, []byte(`"kind":"call","outcome":"ok"`)) {
			return false
		}
		if f.SlowerThanMs > 0 {
			if took, _ := strconv.ParseFloat(string(number), 64); took <= f.SlowerThanMs {
				return false
			}
		}
	}
	if len(f.needles) > 0 {
		f.folded = fold(f.folded, line)
	}
	for _, needle := range f.needles {
		if !bytes.Contains(f.folded, needle) {
			return false
		}
	}
	if len(f.Words) == 0 {
		return true
	}
	var searched strings.Builder
	for key, value := range gjson.ParseBytes(line).ForEach {
		switch key.Str {
		case "agent", "project", "server", "tool", "reason", "reasonZh", "arguments":
			searched.WriteString(value.Raw)
		}
	}
	text := lower(searched.String())
	return !slices.ContainsFunc(f.Words, func(word string) bool {
		return !strings.Contains(text, inLine(word)) && !namesRelative(line, word)
	})
}

// namesRelative reports whether a call's arguments name a path, or one below it, from the folder where its server worked.
func namesRelative(line []byte, path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	call := gjson.GetManyBytes(line, "subfolder", "project", "arguments")
	var names func(value gjson.Result) bool
	names = func(value gjson.Result) (found bool) {
		if value.Type == gjson.JSON {
			value.ForEach(func(_, member gjson.Result) bool { found = names(member); return !found })
		}
		below, err := filepath.Rel(path, filepath.Join(cmp.Or(call[0].Str, call[1].Str), value.Str))
		return found || value.Str != "" && !filepath.IsAbs(value.Str) && err == nil && filepath.IsLocal(below)
	}
	return names(call[2])
}

// inLine is a word as it would stand in a line, in lower case.
func inLine(word string) string {
	text := quoted(word)
	return lower(string(text[1 : len(text)-1]))
}

func (f *filter) matches(a api.Activity) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	failed := a.Kind == api.ActivityCall && a.Outcome != api.OutcomeOK && a.Outcome != api.OutcomeRunning
	return (a.Kind == api.ActivityCall || f.Events && a.Kind != "") && a.At >= f.Since && (failed || !f.Failed) &&
		is(lower(f.Agent), lower(a.Agent)) && is(f.Session, a.Session) && is(f.Project, a.Project) && is(f.Server, a.Server) &&
		is(string(f.Outcome), string(a.Outcome))
}

// fold sets the bit that tells a from A in every byte, eight at a time. It also merges some bytes that are not letters.
func fold(into, text []byte) []byte {
	into = append(into[:0], text...)
	rest := into
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|0x2020202020202020)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return into
}

// lower changes only A to Z, as fold would miss other letters.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, text)
}
