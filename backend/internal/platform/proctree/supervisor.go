// Package proctree starts servers so that no process of theirs outlives them, or the daemon.
//
// On Unix each server is the child of a guard, a copy of this program that ends the whole tree once its pipe from the
// daemon closes. On Windows a kill-on-close Job Object does the same. A record on disk covers the rest: what is left
// when guard and daemon die together is swept at the next start.
package proctree

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"

	"mcpool/backend/internal/platform/rawio"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// Spec says what to run.
type Spec struct {
	// Command is looked up in Env's PATH or, where it has a separator, from Dir.
	Command string
	Args    []string
	// Env is the server's whole environment.
	Env []string
	Dir string
	// NoAbstractSockets keeps the tree from the Unix sockets that have no file, and so cannot be hidden from it.
	NoAbstractSockets bool
	// Stderr is written from one goroutine, and never after the tree is done. Nil discards.
	Stderr io.Writer
}

// Supervisor starts trees and measures them. There is one per daemon.
type Supervisor struct {
	records string
	spawner spawner

	mu    sync.Mutex
	trees map[*Tree]*meter

	listing   sync.Mutex
	membersOf func(*server) []int // from a recent pass, or nil
}

// Open ends whatever a dead daemon left behind. The caller holds the daemon lock.
func Open(dirs state.Dirs) (*Supervisor, error) {
	s := &Supervisor{records: dirs.StatePath("trees"), trees: map[*Tree]*meter{}}
	if err := os.MkdirAll(s.records, 0o700); err != nil {
		return nil, err
	}
	if err := sweep(s.records); err != nil {
		return nil, err
	}
	var err error
	s.spawner, err = newSpawner(dirs)
	return s, err
}

// launch is a Spec made ready to run. It crosses the pipe to a guard.
type launch struct {
	Path string
	// Args starts with the command's name.
	Args      []string
	Env       []string
	Dir       string
	Tag       uint64
	Record    string
	Container *container

	NoAbstractSockets bool
}

// Start runs a server. A command that does not exist is a *NotFoundError.
func (s *Supervisor) Start(spec Spec) (*Tree, error) {
	l, err := s.prepare(spec)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := openPipes()
	if err != nil {
		return nil, err
	}
	server, err := s.spawner.spawn(l, theirs)
	theirs.close()
	if err != nil {
		ours.close()
		return nil, message.Error("process.cannot-start", "program", l.Path, "cause", err)
	}
	if spec.Stderr == nil {
		spec.Stderr = io.Discard
	}
	kept := record{Tag: l.Tag, Boot: bootID(), Roots: server.roots(), Container: l.Container}
	if err := recordFile(l.Record).Save(kept); err != nil {
		fmt.Fprintln(spec.Stderr, "mcpool:", message.New("process.cannot-record", "cause", err))
	}

	tree := &Tree{server: server, pipes: ours, stdin: rawio.Wrap(ours.stdin), stdout: rawio.Wrap(ours.stdout), done: make(chan struct{})}
	s.mu.Lock()
	s.trees[tree] = newMeter()
	s.mu.Unlock()
	go tree.supervise(spec.Stderr, func() {
		_ = os.Remove(l.Record)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.trees, tree)
	})
	return tree, nil
}

func (s *Supervisor) prepare(spec Spec) (launch, error) {
	if spec.Dir != "" {
		if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
			return launch{}, message.Error("process.no-working-directory", "dir", spec.Dir)
		}
	}
	spec = UnwrapShell(spec)
	path, err := LookPath(spec.Command, spec.Dir, spec.Env)
	if err != nil {
		return launch{}, err
	}
	l := launch{Path: path, Env: spec.Env, Dir: spec.Dir, Tag: minTag + rand.Uint64N(minTag)}
	l.Record = recordPath(s.records, l.Tag)
	l.Args, l.Container = labelContainer(path, spec.Args, spec.Env, l.Tag)
	l.Args = append([]string{spec.Command}, l.Args...)
	l.NoAbstractSockets = spec.NoAbstractSockets
	return l, nil
}

// pipes is one side of a server's standard streams.
type pipes struct{ stdin, stdout, stderr *os.File }

func openPipes() (ours, theirs pipes, err error) {
	var errs [3]error
	theirs.stdin, ours.stdin, errs[0] = os.Pipe()
	ours.stdout, theirs.stdout, errs[1] = os.Pipe()
	ours.stderr, theirs.stderr, errs[2] = os.Pipe()
	if err = errors.Join(errs[:]...); err != nil {
		ours.close()
		theirs.close()
	}
	return ours, theirs, err
}

func (p pipes) close() { closeAll(p.stdin, p.stdout, p.stderr) }

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
