package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/servers/launcher"
)

// scripts tells an argument that is code from a database or a document, whose changes are no new version.
var scripts = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".php", ".pl", ".sh", ".ps1", ".jar", ".dll", ".exe", ".wasm"}

// stamp tells when what an entry names has been replaced on disk.
type stamp struct {
	code, folder string
	installed    launcher.Installed
}

// Installed is the package that a launcher runs for the server, as it was when the server was resolved.
func (s *Server) Installed() launcher.Installed { return s.stamp.installed }

func (r *Resolver) stampOf(s *Server) (now stamp) {
	if s.Launch.Transport != config.TransportStdio {
		return now
	}
	if info, err := os.Stat(s.Launch.Dir); err == nil && !r.inEmptyDir(s) {
		now.folder = folderID(info)
	}
	spec := s.Spec()
	program, _ := proctree.LookPath(spec.Command, spec.Dir, spec.Env) // the start reports one that is missing
	now.installed = r.LaunchersOf(s).Installed(spec)
	now.code = fileStamp(program) + now.installed.Stamp
	for _, arg := range s.Launch.Args {
		if !slices.Contains(scripts, strings.ToLower(filepath.Ext(arg))) {
			continue
		}
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(s.Launch.Dir, arg)
		}
		now.code += fileStamp(arg)
	}
	return now
}

func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "-;"
	}
	return fmt.Sprintf("%d@%d;", info.Size(), info.ModTime().UnixNano())
}

func (s *Server) stamped(with stamp) *Server {
	stamped := *s
	stamped.stamp = with
	stamped.Key.Revision = state.Digest(s.launchID, with.code, with.folder, s.Sharing.Scope, s.hostMark(), s.protected)
	return &stamped
}

// Outdated reports whether the server's code or folder has been replaced since it was resolved.
func (r *Resolver) Outdated(s *Server) bool { return !r.stampOf(s).same(s.stamp) }

func (a stamp) same(b stamp) bool { return a.code == b.code && a.folder == b.folder }

// Supersedes reports whether two servers differ only in what was on disk when they were resolved.
func (s *Server) Supersedes(earlier *Server) bool {
	return s.Err == nil && s.launchID == earlier.launchID && !s.stamp.same(earlier.stamp)
}

// KeepingCodeOf returns the server as it goes on with an earlier one's process, if only the disk has changed since.
func (s *Server) KeepingCodeOf(earlier *Server) *Server {
	if !s.Supersedes(earlier) {
		return s
	}
	return s.stamped(earlier.stamp)
}
