//go:build !linux

package rawio

import (
	"io"
	"os"
)

// Wrap changes nothing here: only Linux has system calls that a program may make by number.
func Wrap(stream io.ReadWriteCloser) io.ReadWriteCloser { return stream }

// Shared changes nothing either.
func Shared(in, out *os.File) (io.Reader, io.Writer) { return in, out }
