//go:build unix

package proctree

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

// guardLimit is how long a guard may take to start its server, or to end it. Past that the daemon kills the guard, and
// ends the tree itself.
const guardLimit = 7 * time.Second

var errGuardLost = message.Error("process.guard-lost")

type spawner struct{ program, home string }

func newSpawner(dirs state.Dirs) (spawner, error) {
	program, err := guardProgram(dirs)
	return spawner{program, dirs.User}, err
}

// server is the daemon's hold on a guard.
type server struct {
	launch           launch
	pid              int
	identities       []identity
	guard            *exec.Cmd
	control, reports *os.File
	decoder          *json.Decoder
}

func (sp spawner) spawn(l launch, streams pipes) (*server, error) {
	if l.Dir != "" {
		l.Env = append(environ.Without(l.Env, "PWD"), "PWD="+l.Dir)
	}
	guardControl, control, controlErr := os.Pipe()
	reports, guardReports, reportsErr := os.Pipe()
	s := &server{launch: l, control: control, reports: reports, decoder: json.NewDecoder(reports)}
	s.guard = &exec.Cmd{
		Path: sp.program, Args: []string{guardName}, Dir: "/", Env: []string{"HOME=" + sp.home},
		Stdin: streams.stdin, Stdout: streams.stdout, Stderr: streams.stderr,
		ExtraFiles: []*os.File{guardControl, guardReports},
		// In a session of its own, it survives a signal to the daemon's group.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err := errors.Join(controlErr, reportsErr)
	if err == nil {
		err = s.guard.Start()
	}
	closeAll(guardControl, guardReports)
	if err != nil {
		closeAll(control, reports)
		return nil, err
	}
	if err := s.sendLaunch(); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (s *server) sendLaunch() error {
	guard, _ := inspect(s.guard.Process.Pid)
	var report started
	overdue := time.AfterFunc(guardLimit, s.killGuard)
	defer overdue.Stop()
	err := json.NewEncoder(s.control).Encode(s.launch)
	if err == nil {
		err = s.decoder.Decode(&report)
	}
	switch {
	case err != nil:
		s.killGuard()
		killOrphans([]identity{guard.identity}, s.launch.Tag)
		return message.Error("process.guard-silent", "pid", s.guard.Process.Pid)
	case report.Errno == syscall.ENOENT:
		return message.Error("process.no-interpreter")
	case report.Errno == syscall.ENOEXEC:
		return message.Error("process.not-a-program")
	case report.Server.PID == 0:
		return report.Errno
	}
	s.pid, s.identities = report.Server.PID, []identity{guard.identity, report.Server}
	return nil
}

func (s *server) roots() []identity { return s.identities }

func (s *server) stop() {
	_ = s.control.Close()
	_ = s.guard.Process.Signal(syscall.SIGCONT) // it may have been suspended
	time.AfterFunc(guardLimit, s.killGuard)
}

// killGuard does nothing once the guard has been waited for.
func (s *server) killGuard() { _ = s.guard.Process.Kill() }

// wait returns how the server ended, once the whole tree is gone.
func (s *server) wait() error {
	exit := new(ExitError)
	err := s.decoder.Decode(exit)
	s.release()
	if err == nil {
		return exit
	}
	killOrphans(s.identities, s.launch.Tag)
	s.launch.Container.stop(s.launch.Env, engineLimit)
	return errGuardLost
}

func (s *server) release() {
	closeAll(s.control, s.reports)
	s.killGuard() // it has nothing left to do, and may be suspended before it exits
	_ = s.guard.Wait()
}

// UnwrapShell changes nothing here: only on Windows do entries wrap their command in a shell.
func UnwrapShell(spec Spec) Spec { return spec }

func fileNames(file string, _ []string) []string { return []string{file} }

func executable(file string) bool { return unix.Access(file, unix.X_OK) == nil }

// Windowless is needed only on Windows.
func Windowless() *syscall.SysProcAttr { return nil }
