package backend

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers runs from the top down. A folder of backend/internal may import itself and those after it.
var layers = []string{"cli", "daemon", "agents", "servers", "mcp", "auth", "config", "platform"}

// allowed narrows what some folders may import from this module.
var allowed = map[string][]string{
	"app":             {"app", "frontend", "backend/api", "backend/client", "backend/message", "backend/panel"},
	"backend/api":     {"backend/message"},
	"backend/message": {},
	// mcpool-relay stays small only while it links next to nothing.
	"backend/cmd/mcpool-relay":           {"backend/internal/cli/connect/relay", "backend/internal/platform/rawio"},
	"backend/internal/cli/connect/relay": {"backend/internal/mcp/wire", "backend/internal/platform/rawio"},

	"backend/internal/servers/pool": {"backend/internal/platform/notify"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func layerOf(folder string) (layer int, internal bool) {
	name, internal := strings.CutPrefix(folder, "backend/internal/")
	top, _, _ := strings.Cut(name, "/")
	return slices.Index(layers, top), internal
}

func breach(folder, imported string) string {
	switch {
	case within(imported, "github.com/wailsapp") && folder != "app":
		return "only the window links the webview"
	case folder == "backend/internal/servers/pool" && (within(imported, "os") || within(imported, "net") || imported == "syscall"):
		return "the pool knows nothing of the operating system"
	}
	imported, ours := strings.CutPrefix(imported, "mcpool/")
	if !ours {
		return ""
	}
	for top, only := range allowed {
		if within(folder, top) && !slices.ContainsFunc(only, func(other string) bool { return within(imported, other) }) {
			return "that is not among what " + top + " may import"
		}
	}
	from, fromInternal := layerOf(folder)
	to, toInternal := layerOf(imported)
	switch {
	case within(imported, "backend/e2e") && !within(folder, "backend/e2e"):
		return "the product does not import its tests"
	case imported == "app" && folder != ".":
		return "only main opens the window"
	case fromInternal && from < 0 || toInternal && to < 0:
		return "a new folder needs its place in layers"
	case fromInternal && toInternal && to < from:
		return "imports run downwards"
	}
	return ""
}

// It reads the files rather than asking go list, which sees only those of one operating system.
func TestImportsRunOneWay(t *testing.T) {
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", path), nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if reason := breach(filepath.ToSlash(filepath.Dir(path)), imported); reason != "" {
				t.Errorf("%s imports %s, but %s", path, imported, reason)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
