package rawio

import (
	"io"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxStreak bounds the reads in a row that find data waiting. The monitor thread is also what preempts a goroutine, so
// one that is kept busy has to wake it, or it would starve the rest.
const maxStreak = 4

// Wrap takes a stream that no other process holds, for one reader and one writer at a time. One that may block comes
// back as it is. All but a plain success is left to the original, so errors are the same.
func Wrap(stream io.ReadWriteCloser) io.ReadWriteCloser {
	descriptor, ok := stream.(syscall.Conn)
	if !ok {
		return stream
	}
	flags := 0
	raw, err := descriptor.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) { flags, err = unix.FcntlInt(fd, unix.F_GETFL, 0) })
	}
	if err != nil || flags&unix.O_NONBLOCK == 0 {
		return stream
	}
	return &direct{ReadWriteCloser: stream, raw: raw}
}

type direct struct {
	io.ReadWriteCloser
	raw    syscall.RawConn
	streak int
}

func (d *direct) Read(p []byte) (int, error) {
	if d.streak++; d.streak > maxStreak {
		d.streak = 0
		return d.ReadWriteCloser.Read(p)
	}
	read := 0
	_ = d.raw.Read(func(fd uintptr) (done bool) {
		var errno syscall.Errno
		if read, errno = transfer(unix.SYS_READ, fd, p); errno == unix.EAGAIN {
			d.streak = 0
		}
		return errno != unix.EAGAIN
	})
	if read > 0 {
		return read, nil
	}
	return d.ReadWriteCloser.Read(p)
}

func (d *direct) Write(p []byte) (int, error) {
	written := 0
	_ = d.raw.Write(func(fd uintptr) (done bool) {
		written, _ = transfer(unix.SYS_WRITE, fd, p)
		return true
	})
	return writeRest(d.ReadWriteCloser, p, written)
}

func writeRest(ordinary io.Writer, p []byte, written int) (int, error) {
	if written == len(p) {
		return written, nil
	}
	rest, err := ordinary.Write(p[written:])
	return written + rest, err
}

func transfer(call, fd uintptr, p []byte) (int, syscall.Errno) {
	n, _, errno := unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	return max(int(n), 0), errno
}
