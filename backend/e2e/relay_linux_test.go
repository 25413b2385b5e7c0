package e2e

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"mcpool/backend/e2e/rig"
)

// connectPrograms returns the file names of the programs that the sandbox's connect processes run.
func connectPrograms(s *rig.Sandbox) (names []string) {
	for _, p := range s.Processes() {
		if slices.Contains(p.Args, "connect") {
			program, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/exe")
			s.Check(err)
			names = append(names, filepath.Base(program))
		}
	}
	return names
}

func TestConnectOutlivesACrashWithOrWithoutTheSmallRelay(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"mcpool-relay", "mcpool"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			s := withFake(t)
			if program == "mcpool" {
				s = builtAt(s, 0) // a copy, alone in its folder
			}
			agent := s.Connect()
			before := agent.PID("a")
			s.Kill(s.DaemonPID())
			s.Eventually("a new server", func() bool { return !agent.Call("a__echo", nil).Failed() })
			if agent.PID("a") == before {
				t.Error("the old server still answers")
			}
			if got := connectPrograms(s); !slices.Equal(got, []string{program}) {
				t.Errorf("connect runs as %v", got)
			}
		})
	}
}

// A wrapper that hands its own pipes to connect shares their mode with it, and may change that at any time.
func TestConnectNeitherChangesNorTrustsTheModeOfItsPipes(t *testing.T) {
	t.Parallel()
	for _, nonblocking := range []bool{false, true} {
		s := withFake(t)
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		s.Check(errors.Join(err, unix.SetNonblock(pair[0], true), unix.SetNonblock(pair[1], nonblocking)))
		agent, stdio := os.NewFile(uintptr(pair[0]), "agent"), os.NewFile(uintptr(pair[1]), "stdio")
		cmd, answers := s.Command("connect"), bufio.NewReader(agent)
		cmd.Stdin, cmd.Stdout = stdio, stdio
		s.Check(errors.Join(cmd.Start(), agent.SetDeadline(time.Now().Add(rig.Patience))))
		for range 10 {
			_, err = agent.WriteString(`{"jsonrpc":"2.0","id":7,"method":"ping"}` + "\n")
			answer, readErr := answers.ReadString('\n')
			flags, flagsErr := unix.FcntlInt(uintptr(pair[1]), unix.F_GETFL, 0)
			if !strings.Contains(answer, `"id":7,"result"`) || (flags&unix.O_NONBLOCK != 0) != nonblocking {
				t.Errorf("non-blocking: %v; answered %q and left the flags %#o", nonblocking, answer, flags)
			}
			nonblocking = !nonblocking
			s.Check(errors.Join(err, readErr, flagsErr, unix.SetNonblock(pair[1], nonblocking)))
		}
		s.Check(errors.Join(agent.Close(), cmd.Wait(), stdio.Close()))
	}
}
