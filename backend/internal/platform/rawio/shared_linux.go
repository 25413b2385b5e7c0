package rawio

import (
	"errors"
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// atomicWrite is PIPE_BUF: so much always fits into a pipe that is ready.
const atomicWrite = 4096

// Shared is Wrap for stdin and stdout. Other processes may hold them too, so their mode can be neither changed nor
// trusted, and they are read and written only once poll has found them ready.
func Shared(in, out *os.File) (io.Reader, io.Writer) {
	writer := sharedWriter{out, out.Fd()}
	// The scheduler waits only for what is non-blocking, so it gets an epoll descriptor that stands for the input.
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return in, writer
	}
	_ = unix.SetNonblock(epoll, true)
	waiter := os.NewFile(uintptr(epoll), "epoll")
	if unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, int(in.Fd()), &unix.EpollEvent{Events: unix.EPOLLIN}) != nil {
		_ = waiter.Close()
		return in, writer // a plain file, which never makes its reader wait
	}
	raw, _ := waiter.SyscallConn()
	return &sharedReader{ordinary: in, fd: in.Fd(), waiter: raw}, writer
}

type sharedReader struct {
	ordinary io.Reader
	fd       uintptr
	waiter   syscall.RawConn
	streak   int
}

func (s *sharedReader) Read(p []byte) (int, error) {
	err := s.waiter.Read(func(uintptr) (done bool) {
		if s.streak++; !ready(s.fd, unix.POLLIN) {
			s.streak = 0
		}
		return s.streak > 0
	})
	if err == nil && s.streak <= maxStreak {
		if read, errno := transfer(unix.SYS_READ, s.fd, p); read > 0 {
			return read, nil
		} else if errno == 0 && len(p) > 0 {
			return 0, io.EOF // a terminal gives it only once
		}
	}
	s.streak = 0
	return s.ordinary.Read(p)
}

type sharedWriter struct {
	ordinary io.Writer
	fd       uintptr
}

func (s sharedWriter) Write(p []byte) (int, error) {
	written := 0
	if len(p) <= atomicWrite && ready(s.fd, unix.POLLOUT) {
		written, _ = transfer(unix.SYS_WRITE, s.fd, p)
	}
	written, err := writeRest(s.ordinary, p, written)
	for errors.Is(err, unix.EAGAIN) { // another holder has made it non-blocking
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLOUT}}, -1)
		written, err = writeRest(s.ordinary, p, written)
	}
	return written, err
}

// ready also holds at the end of a stream, and after an error.
func ready(fd uintptr, events int16) bool {
	polled, atOnce := unix.PollFd{Fd: int32(fd), Events: events}, unix.Timespec{}
	for {
		n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&polled)), 1, uintptr(unsafe.Pointer(&atOnce)), 0, 0, 0)
		if errno != unix.EINTR {
			return n == 1
		}
	}
}
