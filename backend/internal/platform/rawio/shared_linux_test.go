package rawio

import (
	"bytes"
	"errors"
	"io"
	"syscall"
	"testing"
)

func TestAWriteWaitsThoughAnotherHolderMakesThePipeNonBlocking(t *testing.T) {
	r, w := blockingPipe(t)
	reader, writer := Shared(r, w)
	sent, failed := bytes.Repeat([]byte("x"), 4<<20), make(chan error, 1)
	go func() {
		modeErr := syscall.SetNonblock(int(w.Fd()), true)
		_, err := writer.Write(sent)
		failed <- errors.Join(modeErr, err, w.Close())
	}()
	if got, err := io.ReadAll(reader); errors.Join(err, <-failed) != nil || len(got) != len(sent) {
		t.Errorf("read %d bytes: %v", len(got), err)
	}
}
