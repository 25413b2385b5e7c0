package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
)

// Earlier versions stay accepted, so a server that differs by project or branch asks once for each.
const versionsKept = 16

// acceptedTools is by tool name. All projects share it, so a global server cannot slip a change through a new one.
type acceptedTools map[string]acceptedTool

type acceptedTool struct {
	// Versions holds digests, oldest first.
	Versions []string `json:"versions"`
	// Risks are those of the last version.
	Risks risks `json:"risks,omitempty"`
}

func fileID(s Server) string { return state.Digest(s.File, s.Name) }

func (p *Policy) acceptedFile(id string) state.File[acceptedTools] {
	return state.File[acceptedTools]{Path: p.dirs.StatePath("tools", "accepted", id+".json"), Version: 1}
}

// textsFile holds each tool's last accepted text. Only a review needs that, so it stays on disk.
func (p *Policy) textsFile(id string) state.File[map[string]string] {
	return state.File[map[string]string]{Path: p.dirs.StatePath("tools", id+".json"), Version: 1}
}

// Release frees the memory of the accepted tools. Each server's are read again when they are needed.
func (p *Policy) Release() {
	p.saving.Lock()
	defer p.saving.Unlock()
	accepted := new(sync.Map)
	for id, tools := range p.unmigrated {
		accepted.Store(id, tools)
	}
	p.accepted.Store(accepted)
}

// acceptedOf returns nil for a server that has never been listed. A damaged file accepts nothing, so that the user reviews
// all the tools of its server.
func (p *Policy) acceptedOf(id string) acceptedTools {
	accepted := p.accepted.Load()
	value, known := accepted.Load(id)
	if !known {
		file := p.acceptedFile(id)
		tools, _ := file.Load()
		if _, err := os.Lstat(file.Path); tools == nil && !errors.Is(err, fs.ErrNotExist) {
			tools = acceptedTools{}
		}
		value, _ = accepted.LoadOrStore(id, tools)
	}
	return value.(acceptedTools)
}

// AcceptFirst accepts the first tools that a server ever lists. An ACP host's server has no past, and is ignored.
func (p *Policy) AcceptFirst(s Server, c *catalog.Catalog, masker *redact.Masker) error {
	if s.File == "" || c == nil || len(c.Tools) == 0 || p.acceptedOf(fileID(s)) != nil {
		return nil
	}
	p.saving.Lock()
	defer p.saving.Unlock()
	// Unreadable rules may be of format 1, and so hold what was accepted.
	if p.acceptedOf(fileID(s)) != nil || p.Problem() != nil {
		return nil
	}
	return p.accept(s, c.Tools, masker)
}

// accept runs under p.saving.
func (p *Policy) accept(s Server, tools []catalog.Item, masker *redact.Masker) error {
	id, texts, accepted := fileID(s), map[string]string{}, acceptedTools{}
	oldTexts, _ := p.textsFile(id).Load() // they only serve to show a difference
	maps.Copy(texts, oldTexts)
	maps.Copy(accepted, p.acceptedOf(id))
	for _, tool := range tools {
		text := textOf(tool)
		versions := append(slices.Clone(accepted[tool.Name].Versions), state.Digest(text))
		accepted[tool.Name] = acceptedTool{Versions: versions[max(0, len(versions)-versionsKept):], Risks: risksOf([]byte(text))}
		texts[tool.Name] = masker.Mask(text)
	}
	if err := overwrite(p.textsFile(id), texts); err != nil {
		return err
	}
	return p.saveAccepted(id, accepted)
}

func (p *Policy) saveAccepted(id string, tools acceptedTools) error {
	if err := overwrite(p.acceptedFile(id), tools); err != nil {
		return err
	}
	delete(p.unmigrated, id)
	p.accepted.Load().Store(id, tools)
	return nil
}

// textOf is what a model reads of a tool, in a form that ignores key order and spacing.
func textOf(tool catalog.Item) string {
	var definition map[string]any
	decoder := json.NewDecoder(bytes.NewReader(tool.JSON))
	decoder.UseNumber()
	if decoder.Decode(&definition) != nil {
		return string(tool.JSON)
	}
	delete(definition, "_meta")
	delete(definition, "icons")
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(definition) // what was just decoded encodes
	return text.String()
}
