package install

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/mcpregistry"
)

// receipt is where an entry came from. It holds no secret.
type receipt struct {
	Source string `json:"source"`
	release
	// Previous is what the last update or roll-back replaced.
	Previous *release `json:"previous,omitempty"`
}

// release is one version of a server, as it was installed.
type release struct {
	Version string `json:"version"`
	Via     string `json:"via"`
	// Package is the pinned one among the recipe's arguments. A remote server has none.
	Package string   `json:"package,omitempty"`
	Recipe  recipe   `json:"recipe"`
	Answers answers  `json:"answers"`
	Risks   []string `json:"risks,omitempty"`
}

func (s *Service) receiptFile(entry *config.Entry) state.File[receipt] {
	return state.File[receipt]{Path: s.Dirs.StatePath("installed", state.Digest(entry.SecretFile(), entry.Name)[:16]+".json"), Version: 1}
}

// installed is an entry that still runs what its receipt names.
type installed struct {
	row registry.Row
	receipt
}

// allInstalled returns the installed servers of a project, or the one of a name.
func (s *Service) allInstalled(root, name string) (all []installed, err error) {
	for _, row := range s.Config.Effective(root).Rows {
		entry := row.Entry
		if !row.InEffect || name != "" && entry.Name != name {
			continue
		}
		kept, err := s.receiptFile(entry).Load()
		if err != nil && name != "" {
			return nil, err
		}
		if kept.Package != "" && slices.Contains(entry.Args, kept.Package) || entry.URL != "" && entry.URL == kept.Recipe.URL {
			all = append(all, installed{row, kept})
		}
	}
	return all, nil
}

// List returns the origin's installed servers. A name that is not among them gives an empty list.
func (s *Service) List(ctx context.Context, request api.InstalledRequest) ([]api.Installed, error) {
	root, err := config.FindProject(request.Dir, s.Dirs)
	if err != nil {
		return nil, err
	}
	all, err := s.allInstalled(root, request.Name)
	list, registry := []api.Installed{}, s.registry(request.Origin)
	registry.Fresh = true
	var down error // one wait for a registry that does not answer is enough
	for _, server := range all {
		shown := api.Installed{Name: server.row.Entry.Name, Source: server.Source, Version: server.Version}
		if server.Previous != nil {
			shown.Previous = server.Previous.Version
		}
		var problem error
		switch listed := registryName().MatchString(server.Source); {
		case listed && !request.Check:
		case listed && down != nil:
			problem = down
		default:
			if shown.Latest, problem = server.newer(ctx, registry); api.HasCode(problem, api.CodeUnavailable) {
				down = problem
			}
		}
		if problem != nil {
			shown.Problem = api.Failure(problem)
		}
		list = append(list, shown)
	}
	return list, cmp.Or(err, ctx.Err())
}

// newer returns the version that is on offer, if any. With it may come the news that the installed one was withdrawn.
func (i installed) newer(ctx context.Context, registry mcpregistry.Registry) (string, error) {
	latest, err := findSource(ctx, registry, i.Source)
	if api.HasCode(err, api.CodeUnavailable) || err == nil && latest.Server.Version == i.Version {
		return "", err
	}
	_, withdrawn := findSource(ctx, registry, i.Source+"@"+i.Version)
	if err == nil && (withdrawn != nil || i.isBehind(latest)) {
		return mcpregistry.Clip(latest.Server.Version), withdrawn
	}
	return "", cmp.Or(withdrawn, err)
}

// isBehind takes the source's word for what is latest, unless both versions are numbers that say otherwise.
func (i installed) isBehind(latest source) bool {
	if latest.known != nil && i.Package == "" {
		return false // the table's version is that of the package
	}
	now, offered := "v"+strings.TrimPrefix(i.Version, "v"), "v"+strings.TrimPrefix(latest.Server.Version, "v")
	if semver.IsValid(now) && semver.IsValid(offered) {
		return semver.Compare(now, offered) < 0
	}
	return now != offered
}
