package rawio

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
)

func TestAWriteWaitsThoughAnotherHolderMakesThePipeNonBlocking(t *testing.T) {
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	r, w := os.NewFile(uintptr(ends[0]), "in"), os.NewFile(uintptr(ends[1]), "out")
	defer r.Close()
	reader, writer := Shared(r, w)
	sent, failed := bytes.Repeat([]byte("x"), 4<<20), make(chan error, 1)
	go func() {
		modeErr := syscall.SetNonblock(ends[1], true)
		_, err := writer.Write(sent)
		failed <- errors.Join(modeErr, err, w.Close())
	}()
	if got, err := io.ReadAll(reader); errors.Join(err, <-failed) != nil || len(got) != len(sent) {
		t.Errorf("read %d bytes: %v", len(got), err)
	}
}
