//go:build !linux

package rawio

import "io"

// Wrap changes nothing here: only Linux has system calls that a program may make by number.
func Wrap(stream io.ReadWriteCloser) io.ReadWriteCloser { return stream }
