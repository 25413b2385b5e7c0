//go:build unix

package main

import (
	"io"
	"os"
	"syscall"

	"mcpool/backend/internal/platform/rawio"
)

// socket is a session's connection to the daemon.
type socket struct {
	io.ReadWriteCloser
	file *os.File
}

func newSocket(fd int) *socket {
	syscall.CloseOnExec(fd)
	_ = syscall.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "daemon")
	return &socket{rawio.Wrap(file), file}
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.ReadWriteCloser.Read(p)
	noteTraffic(n)
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	noteTraffic(len(p))
	return s.ReadWriteCloser.Write(p)
}

func (s *socket) CloseWrite() error {
	raw, err := s.file.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_WR) })
}

// receiveSocket returns the socket that the other side sends with one byte, or nil.
func receiveSocket(from int) *socket {
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, _ := syscall.Recvmsg(from, make([]byte, 1), control, 0)
	if messages, _ := syscall.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		if fds, _ := syscall.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return newSocket(fds[0])
		}
	}
	return nil
}
