package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// change is a tool whose definition has not been accepted.
type change struct {
	tool   catalog.Item
	digest string
	isNew  bool
	gained []message.Message
}

// summary is what a comparison needs of one tool. Few tools change, so risks are looked for only on demand.
type summary struct {
	digest string
	risks  func() risks
}

var summaries = catalog.NewMemo(func(c *catalog.Catalog, _ struct{}) (all []summary) {
	for _, tool := range c.Tools {
		all = append(all, summary{state.Digest(textOf(tool)), sync.OnceValue(func() risks { return risksOf([]byte(textOf(tool))) })})
	}
	return all
})

func (p *Policy) changes(s Server, c *catalog.Catalog) (changes []change) {
	if c == nil {
		return nil
	}
	accepted := p.acceptedOf(fileID(s))
	if accepted == nil {
		return nil
	}
	for i, now := range summaries.Of(c, struct{}{}) {
		if before, known := accepted[c.Tools[i].Name]; !slices.Contains(before.Versions, now.digest) {
			changes = append(changes, change{c.Tools[i], now.digest, !known, now.risks().gainedSince(before.Risks)})
		}
	}
	return changes
}

// Changed names the tools that await review, in the catalog's order.
func (p *Policy) Changed(s Server, c *catalog.Catalog) (names []string) {
	for _, change := range p.changes(s, c) {
		names = append(names, change.tool.Name)
	}
	return names
}

// Review shows each tool that awaits review beside its last accepted version.
func (p *Policy) Review(s Server, c *catalog.Catalog, masker *redact.Masker) api.ToolReview {
	texts, _ := p.textsFile(fileID(s)).Load() // without them, the whole of each tool shows as added
	changes := p.changes(s, c)
	review := api.ToolReview{Server: s.Name, Changes: []api.ToolChange{}, Digest: digestOf(changes)}
	for _, change := range changes {
		text, previous := redact.Visible(masker.Mask(textOf(change.tool))), redact.Visible(masker.Mask(texts[change.tool.Name]))
		review.Changes = append(review.Changes, api.ToolChange{
			Tool: change.tool.Name, New: change.isNew, Text: text, Previous: previous, Words: diffWords(previous, text), Warnings: change.gained,
		})
	}
	return review
}

// Accept accepts the tools of the review that had this digest.
func (p *Policy) Accept(s Server, c *catalog.Catalog, reviewed string, masker *redact.Masker) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	changes := p.changes(s, c)
	if len(changes) == 0 {
		return nil
	} else if digestOf(changes) != reviewed {
		return api.Fail(api.CodeConflict, "rules.changed-again", "server", s.Name)
	}
	var tools []catalog.Item
	for _, change := range changes {
		tools = append(tools, change.tool)
	}
	return p.accept(s, tools, masker)
}

func digestOf(changes []change) string {
	var all strings.Builder
	for _, change := range changes {
		all.WriteString(change.digest)
	}
	return state.Digest(all.String())
}

// word matches an escape, a run of letters and digits, or any one character. Chinese has no spaces to go by.
var word = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\(?:u\w{4}|U\w{8}|.)|[\w\p{Latin}\p{Cyrillic}\p{Greek}]+| +|.`)
})

func diffWords(before, after string) (parts []api.DiffPart) {
	old, now := word().FindAllString(before, -1), word().FindAllString(after, -1)
	add := func(words []string, part api.DiffPart) {
		if part.Text = strings.Join(words, ""); part.Text != "" {
			parts = append(parts, part)
		}
	}
	done := 0
	for _, diff := range lcs.DiffLines(old, now) {
		add(old[done:diff.Start], api.DiffPart{})
		add(old[diff.Start:diff.End], api.DiffPart{Removed: true})
		add(now[diff.ReplStart:diff.ReplEnd], api.DiffPart{Added: true})
		done = diff.End
	}
	add(old[done:], api.DiffPart{})
	return parts
}
