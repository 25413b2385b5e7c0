package proctree

import (
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"mcpool/backend/internal/platform/state"
)

// RunGuard returns at once: Windows needs no guard.
func RunGuard() {}

type spawner struct{}

func newSpawner(state.Dirs) (spawner, error) { return spawner{}, nil }

// server is the daemon's hold on a job.
type server struct {
	launch launch
	pid    int
	cmd    *exec.Cmd

	mu  sync.RWMutex // held for reading while the handle is in use, since Windows reuses a closed one
	job job          // 0 once closed
}

func (spawner) spawn(l launch, streams pipes) (*server, error) {
	cmd, err := command(l)
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.stdin, streams.stdout, streams.stderr
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	job, err := newJob()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		job.close()
		return nil, err
	}
	if err := job.admit(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		job.close()
		return nil, err
	}
	return &server{launch: l, pid: cmd.Process.Pid, cmd: cmd, job: job}, nil
}

// stop leaves the server its time to exit at end-of-file. Windows has no way to ask a process without a window.
func (s *server) stop() { time.AfterFunc(exitGrace+termGrace, s.kill) }

func (s *server) kill() {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.job != 0 {
		s.job.terminate()
	}
}

func (s *server) members() []int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.job == 0 {
		return nil
	}
	return s.job.members()
}

// wait returns how the server ended, once the whole tree is gone.
func (s *server) wait() error {
	_ = s.cmd.Wait()
	s.kill()
	for deadline := time.Now().Add(killLimit); len(s.members()) > 0 && time.Now().Before(deadline); {
		time.Sleep(recheck)
	}
	s.mu.Lock()
	job := s.job
	s.job = 0
	s.mu.Unlock()
	job.close()
	s.launch.Container.stop(s.launch.Env, engineLimit)
	return &ExitError{Code: s.cmd.ProcessState.ExitCode()}
}

// roots is empty and killOrphans idle because no process outlives its job.
func (s *server) roots() []identity { return nil }

func killOrphans([]identity, uint64) {}

func listMembers() func(*server) []int { return (*server).members }

// Windowless keeps a console window from flashing up, as the daemon has no console to lend.
func Windowless() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
