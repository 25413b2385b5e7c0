// Package sandbox confines a local server with bubblewrap, on Linux. The server sees the system, its own code, its
// project, a private home folder, and what its entry grants: nothing else exists for it.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

const probeTimeout = 10 * time.Second

// ErrUnenforceable marks a sandbox that cannot be set up as its entry asks. The server then does not start.
var ErrUnenforceable = message.Error("sandbox.unenforceable")

// isolation gives the server its own processes, users and terminal session, and no privilege.
var isolation = []string{"--unshare-all", "--new-session", "--cap-drop", "ALL"}

// loaderVariables would act on bubblewrap itself, which runs outside the sandbox.
var loaderVariables = []string{"LD_*", "GCONV_PATH", "GLIBC_TUNABLES", "LOCPATH", "NLSPATH"}

// Server is one server to confine.
type Server struct {
	Dirs  state.Dirs
	Grant config.Sandbox
	// Folder is its own: see FolderOf.
	Folder string
	// Project is the folder that it may write to, if any.
	Project string
	// OwnEnv holds the variables that its entry names.
	OwnEnv []string
}

// FolderOf returns the folder that holds an entry's private home, which lasts from one start to the next.
func FolderOf(dirs state.Dirs, entry *config.Entry) string {
	return dirs.StatePath("sandbox", state.Digest(entry.SecretFile(), entry.Name)[:16])
}

func (s Server) home() string { return filepath.Join(s.Folder, "home") }

// Box is a server's sandbox. What it shows follows from the entry alone, so nothing that runs in it can widen it.
type Box struct {
	server     Server
	bubblewrap string
	files      *mounts
}

// Confine returns the sandbox for a server that spec would start.
func Confine(s Server, spec proctree.Spec) (*Box, error) {
	program, err := proctree.LookPath(spec.Command, spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	box := &Box{server: s}
	if err := box.build(program, spec); err != nil {
		return nil, unenforceable(err)
	}
	return box, nil
}

func unenforceable(cause error) error {
	return message.Error("common.about", "subject", ErrUnenforceable, "cause", cause)
}

func (b *Box) build(program string, spec proctree.Spec) (err error) {
	if b.bubblewrap, err = findBubblewrap(); err != nil {
		return err
	}
	if name := filepath.Base(program); name == "docker" || name == "podman" {
		return message.Error("sandbox.container")
	}
	launchers := filepath.Join(b.server.Folder, "launchers") // has what the pool loads into npx
	if err := errors.Join(os.MkdirAll(b.server.home(), 0o700), os.MkdirAll(launchers, 0o700)); err != nil {
		return err
	}
	if b.files, err = b.server.mounts(); err != nil {
		return err
	}
	if b.files.changeable(b.bubblewrap) {
		return message.Error("sandbox.writable-bubblewrap", "path", b.bubblewrap)
	}
	b.files.set(launchers, readOnly)
	b.files.addCode(program, b.server.Inside(spec))
	if err := b.server.showSettings(spec, b.files); err != nil {
		return err
	}
	b.files.protect(b.server)
	return nil
}

// Wrap returns the spec that runs the given one in the sandbox: that of Inside, or what a launcher makes of it.
func (b *Box) Wrap(spec proctree.Spec) proctree.Spec {
	args := slices.Concat(isolation, b.files.arguments(), []string{"--chdir", b.files.workingDir(spec.Dir, b.server.home())})
	if b.server.Grant.Network {
		args = append(args, "--share-net")
	}
	// Other variables stay off the command line, where any user could read them.
	for _, variable := range environ.Only(spec.Env, loaderVariables...) {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	spec.Command, spec.Args, spec.Dir = b.bubblewrap, slices.Concat(args, []string{"--", spec.Command}, spec.Args), "/"
	spec.Env, spec.NoAbstractSockets = environ.Without(spec.Env, loaderVariables...), b.server.Grant.Network
	return spec
}

func findBubblewrap() (string, error) {
	if runtime.GOOS != "linux" {
		return "", message.Error("sandbox.only-linux")
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", message.Error("sandbox.no-bubblewrap")
	}
	return filepath.EvalSymlinks(path)
}

// Available returns nil if servers can be confined on this machine, and else says why not.
func Available(ctx context.Context) error {
	bubblewrap, err := findBubblewrap()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probe := exec.CommandContext(ctx, bubblewrap, slices.Concat(isolation, []string{"--ro-bind", "/", "/", "--proc", "/proc", "--", bubblewrap, "--version"})...)
	probe.WaitDelay = time.Second
	if output, err := probe.CombinedOutput(); err != nil {
		return message.Error("sandbox.refused", "cause", cmp.Or(strings.TrimSpace(string(output)), err.Error()))
	}
	return nil
}

// Describe says in plain words what a server may do. A nil grant is a server that is not confined.
func Describe(grant *config.Sandbox) []message.Message {
	if grant == nil {
		return []message.Message{message.New("sandbox.access-all")}
	}
	access := []message.Message{message.New("sandbox.access-project")}
	read := slices.DeleteFunc(slices.Clone(grant.Read), func(path string) bool { return path == "." || path == "${workspaceFolder}" })
	if len(read) < len(grant.Read) {
		access[0] = message.New("sandbox.access-read-project")
	}
	if len(read) > 0 {
		access = append(access, message.New("sandbox.access-read", "paths", read))
	}
	if len(grant.Write) > 0 {
		access = append(access, message.New("sandbox.access-write", "paths", grant.Write))
	}
	network := message.New("sandbox.access-no-network")
	if grant.Network {
		network = message.New("sandbox.access-network")
	}
	return append(access, network, message.New("sandbox.access-nothing-else"))
}
