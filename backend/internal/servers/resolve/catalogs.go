package resolve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/known"
	"mcpool/backend/internal/mcp/catalog"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
)

// A server whose code the pool cannot see may change its tools unnoticed, so they are listed again after this long.
const localListAge, remoteListAge = 24 * time.Hour, time.Minute

// signs is what running a server has shown about its state.
type signs struct {
	stateTool               string
	readOnly, strayQuestion bool
}

var toolSigns = catalog.NewMemo(func(offered *catalog.Catalog, _ struct{}) signs {
	tools := make([]known.Tool, len(offered.Tools))
	for i, item := range offered.Tools {
		_ = json.Unmarshal(item.JSON, &tools[i]) // an odd member costs only its own evidence
	}
	stateTool, _ := known.SignsOfState(tools)
	writes := slices.ContainsFunc(tools, func(tool known.Tool) bool { return !tool.Annotations.ReadOnlyHint })
	return signs{stateTool: stateTool, readOnly: len(tools) > 0 && !writes}
})

func (r *Resolver) signsOf(s *Server) (shown signs) {
	if offered := r.catalogs.Get(s.entryID); offered != nil {
		shown = toolSigns.Of(offered, struct{}{})
	}
	fact := r.facts.get(s.entryID)
	return signs{stateTool: cmp.Or(fact.StateTool, shown.stateTool), readOnly: shown.readOnly && !fact.Writes, strayQuestion: fact.StrayQuestion}
}

// HasNewSigns reports whether resolving the server again could change who shares it.
func (r *Resolver) HasNewSigns(s *Server) bool { return r.signsOf(s) != s.signs }

// catalogKey holds all that a server's tools can depend on. Client tells agents apart, whose capabilities a session's own
// server learns.
func (s *Server) catalogKey(client string) string {
	if !s.PerSession() {
		client = ""
	}
	return state.Digest(s.launchID, s.stamp.code, client)
}

// Catalog returns what the server offers a client, or nil if it has not been listed as it would now run.
func (r *Resolver) Catalog(s *Server, client string) *catalog.Catalog {
	if s.Err != nil {
		return nil
	}
	// A catalog without a fact was stored before catalogs had keys of their own. Nothing would list a lazy server again.
	if s.Lazy() && r.facts.get(s.entryID).ListedAt == 0 {
		return r.catalogs.Get(s.entryID)
	}
	return r.catalogs.Get(s.catalogKey(client))
}

// LastCatalog returns what the entry offered last, to whomever, or nil. It is for people, not for agents.
func (r *Resolver) LastCatalog(s *Server) *catalog.Catalog {
	if s.Err != nil {
		return nil
	}
	return r.catalogs.Get(s.entryID)
}

// LastCatalogOutdated reports whether the server's code has changed since LastCatalog was listed.
func (r *Resolver) LastCatalogOutdated(s *Server) bool {
	fact := r.facts.get(s.entryID)
	return fact.ListedAt != 0 && fact.Code != r.stampOf(s).code
}

// CatalogAged reports whether the server is due to be listed again.
func (r *Resolver) CatalogAged(s *Server) bool {
	age := localListAge
	if s.Launch.Transport != config.TransportStdio {
		age = remoteListAge
	}
	return time.Since(time.UnixMilli(r.facts.get(s.entryID).ListedAt)) > age
}

// Remember stores what a server offers. An error concerns only the disk.
func (r *Resolver) Remember(s *Server, client string, offered *catalog.Catalog) error {
	persist, shown := s.MayStore(offered), toolSigns.Of(offered, struct{}{})
	return errors.Join(
		r.catalogs.Put(s.catalogKey(client), offered, persist),
		r.catalogs.Put(s.entryID, offered, persist),
		r.facts.change(s.entryID, func(f *fact) {
			f.ListedAt, f.Code, f.Writes = time.Now().UnixMilli(), s.stamp.code, f.Writes || len(offered.Tools) > 0 && !shown.readOnly
			if f.StateTool == "" && !s.Hosted() {
				f.StateTool = redact.NewMasker(s.Launch.Secrets...).Mask(shown.stateTool)
			}
		}),
	)
}

// MayStore reports whether a catalog may reach the disk: neither an editor's server's, nor one that quotes a secret.
func (s *Server) MayStore(offered *catalog.Catalog) bool {
	secrets := redact.NewMasker(s.Launch.Secrets...)
	for kind := range catalog.Kinds {
		if slices.ContainsFunc(offered.Items(kind), func(item catalog.Item) bool { return secrets.Holds(item.JSON) }) {
			return false
		}
	}
	return !s.Hosted() && !secrets.Holds(fmt.Append(nil, offered.Instructions, string(offered.Info), offered.Faulty))
}

// Release frees the memory of the catalogs that none of the servers needs. Each comes with its client.
func (r *Resolver) Release(needed map[*Server]string) {
	keys := map[string]bool{}
	for s, client := range needed {
		keys[s.entryID], keys[s.catalogKey(client)] = true, true
	}
	r.catalogs.Retain(keys)
}
