package config

import (
	"os"
	"path/filepath"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/state"
)

// Place is where a config file is, which decides its rank and its dialect.
type Place struct {
	Path, Source string
	Dialect      Dialect
	// Own marks the pool's own file. With a Project, the place is that project's part of it.
	Own     bool
	Project string
}

// SecretFile is the name under which the keychain holds the secrets of the place's servers.
func (p Place) SecretFile() string {
	if p.Project == "" {
		return p.Path
	}
	return p.Path + "#" + p.Project
}

// ProjectPlaces returns a project's files, the higher first.
func ProjectPlaces(root string) []Place {
	if root == "" {
		return nil
	}
	return []Place{
		{Path: filepath.Join(root, ".mcp.json"), Source: SourceProject},
		{Path: filepath.Join(root, ".mogick", "mcp.json"), Source: SourceProject, Dialect: Mogick},
	}
}

// GlobalPlaces returns the user's files, the higher first.
func GlobalPlaces(dirs state.Dirs, settings Settings) []Place {
	places := []Place{OwnPlace(dirs)}
	mogick := Place{Path: filepath.Join(settings.MogickDir, "mcp.json"), Source: SourceGlobal, Dialect: Mogick}
	for _, place := range []Place{JeikCodePlace(dirs), mogick} {
		if !slices.ContainsFunc(places, func(higher Place) bool { return higher.Path == place.Path }) {
			places = append(places, place)
		}
	}
	return places
}

// JeikCodePlace returns the global file that JeikCode reads too.
func JeikCodePlace(dirs state.Dirs) Place {
	return Place{Path: filepath.Join(dirs.Config, "mcp.json"), Source: SourceGlobal}
}

// FindProject returns the nearest folder at or above dir that has a config file or .git, else dir itself, with links
// resolved. The home folder and the top of the disk are no project, and give "".
func FindProject(dir string, dirs state.Dirs) (string, error) {
	if dir == "" {
		return "", nil
	}
	start, err := filepath.EvalSymlinks(dir)
	if err != nil || !filepath.IsAbs(start) || !isDir(start) {
		return "", api.Fail(api.CodeInvalid, "config.not-a-folder", "dir", dir)
	}
	user, _ := os.Stat(dirs.User)
	project := ""
	for folder := start; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && os.SameFile(info, user) {
			break
		}
		if marksProject(folder) {
			return folder, nil
		}
		project = start
	}
	return project, nil
}

func marksProject(folder string) bool {
	return exists(filepath.Join(folder, ".git")) || slices.ContainsFunc(ProjectPlaces(folder), func(place Place) bool { return exists(place.Path) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
