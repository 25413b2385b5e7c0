//go:build unix

package rawio

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"
)

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestMoreThanAPipeHoldsArrivesWholeAndThenEnds(t *testing.T) {
	r, w := pipe(t)
	sent := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		defer w.Close()
		for _, part := range [][]byte{sent[:10], nil, sent[10:]} {
			if n, err := Wrap(w).Write(part); n != len(part) || err != nil {
				t.Errorf("wrote %d of %d: %v", n, len(part), err)
			}
		}
	}()
	if got, err := io.ReadAll(Wrap(r)); !bytes.Equal(got, sent) || err != nil {
		t.Fatalf("read %d bytes: %v", len(got), err)
	}
}

func TestErrorsAreThoseOfTheFile(t *testing.T) {
	r, w := pipe(t)
	reader, writer := Wrap(r), Wrap(w)
	_ = r.SetReadDeadline(time.Now())
	_, late := reader.Read(make([]byte, 1))
	_ = r.Close()
	_, closed := reader.Read(make([]byte, 1))
	_, broken := writer.Write([]byte("x"))
	if !errors.Is(late, os.ErrDeadlineExceeded) || !errors.Is(closed, os.ErrClosed) || !errors.Is(broken, syscall.EPIPE) {
		t.Fatalf("got %v; %v; %v", late, closed, broken)
	}
}

func blockingPipe(t *testing.T) (r, w *os.File) {
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	r, w = os.NewFile(uintptr(ends[0]), "in"), os.NewFile(uintptr(ends[1]), "out")
	t.Cleanup(func() { _ = r.Close() })
	return r, w
}

func TestBlockingPipesCarryAllAndThenEnd(t *testing.T) {
	r, w := blockingPipe(t)
	reader, writer := Shared(r, w)
	random := rand.NewChaCha8([32]byte{})
	sent := make([]byte, 1<<20)
	_, _ = random.Read(sent)
	go func() {
		defer w.Close()
		for rest := sent; len(rest) > 0; {
			n, err := writer.Write(rest[:min(len(rest), 1<<(random.Uint64()%15))])
			if rest = rest[n:]; err != nil {
				t.Error(err)
				return
			}
		}
	}()
	if got, err := io.ReadAll(reader); !bytes.Equal(got, sent) || err != nil {
		t.Fatalf("read %d bytes: %v", len(got), err)
	}
}
