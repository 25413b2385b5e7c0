package wire

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// dribble hands out at most step bytes at a time.
type dribble struct {
	io.Reader
	step int
}

func (d dribble) Read(p []byte) (int, error) { return d.Reader.Read(p[:min(len(p), d.step)]) }

func FuzzLinesAreTheSameHoweverTheyArrive(f *testing.F) {
	f.Add([]byte("a\r\n\n  \nb"), uint16(1), uint16(0))
	f.Add([]byte("\xef\xbb\xbf{}\nlong*\n{}\n*"), uint16(4095), uint16(9000))
	f.Add([]byte("*****\nx\n*\n*\n"), uint16(65535), uint16(65535))
	f.Add([]byte("*\n"), uint16(8191), uint16(idleBuffer))
	f.Fuzz(func(t *testing.T, input []byte, step, stretch uint16) {
		input = bytes.Replace(input, []byte("*"), bytes.Repeat([]byte("x"), int(stretch)), 8)
		var want, got [][]byte
		for line := range bytes.Lines(input) {
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)); len(line) > 0 {
				want = append(want, line)
			}
		}
		reader := NewReader(dribble{bytes.NewReader(input), int(step) + 1})
		line, err := reader.Next()
		for ; err == nil; line, err = reader.Next() {
			got = append(got, line)
		}
		if !errors.Is(err, io.EOF) || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("got %d lines and %v, want %d", len(got), err, len(want))
		}
	})
}

// filler is a line that never ends.
type filler struct{}

var fill = bytes.Repeat([]byte("x"), chunkSize)

func (filler) Read(p []byte) (int, error) { return copy(p, fill), nil }

func padded(head string, size int, tail string) io.Reader {
	return io.MultiReader(strings.NewReader(head), io.LimitReader(filler{}, int64(size)), strings.NewReader(tail))
}

func TestAnOversizedMessageIsSkippedAndNamedByItsID(t *testing.T) {
	for name, source := range map[string]io.Reader{
		"id first":  padded(`{"jsonrpc":"2.0","id":7,"result":"`, MaxMessage+1<<20, "\"}\nnext\n"),
		"id last":   padded(`{"result":{"id":1,"text":"`, MaxMessage+1<<20, "\"},\"jsonrpc\":\"2.0\",\"id\":7}\nnext\n"),
		"just over": padded(`{"result":"`, MaxMessage-19, "\",\"id\":7}\nnext\n"),
	} {
		reader := NewReader(source)
		_, err := reader.Next()
		if oversized, ok := errors.AsType[*Malformed](err); !ok || string(oversized.ID) != "7" {
			t.Errorf("%s: got %#v", name, err)
		}
		if line, err := reader.Next(); string(line) != "next" {
			t.Errorf("%s: then %.20q, %v", name, line, err)
		}
	}
}

func TestAMessageAtTheLimitPassesWhole(t *testing.T) {
	if line, err := NewReader(padded("", MaxMessage, "\n")).Next(); len(line) != MaxMessage {
		t.Errorf("got %d bytes, %v", len(line), err)
	}
}

func TestAnEndlessLineEndsTheStream(t *testing.T) {
	if _, err := NewReader(filler{}).Next(); !errors.Is(err, ErrEndless) {
		t.Errorf("got %v", err)
	}
}

func pipe(t *testing.T) (*os.File, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestMessagesKeepTheirOrderAcrossAFullPipe(t *testing.T) {
	r, w := pipe(t)
	writer, reader := NewWriter(w, func(err error) { t.Error(err) }), NewReader(r)
	message := func(i int) Frame { return Frame{[]byte(strconv.Itoa(i)), fill[:i*i%(3*copyBelow)], []byte("end")} }
	for round := range 4 {
		for i := range 100 {
			writer.Send(message(100*round + i))
		}
		for i := range 100 {
			if line, err := reader.Next(); !bytes.Equal(line, message(100*round+i).Bytes()) {
				t.Fatalf("message %d is %.20q, %v", 100*round+i, line, err)
			}
		}
	}
}

func TestAStalledReaderLosesNotesAndIsThenGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		defer r.Close()
		failed := make(chan error, 1)
		writer := NewWriter(w, func(err error) { failed <- err })
		for range 2 * MaxBacklog / len(fill) {
			writer.Offer(Frame{fill})
		}
		if writer.Behind(NoteBacklog+2*len(fill)) != nil {
			t.Fatal("notes pile up")
		}
		for range MaxBacklog/len(fill) + 1 {
			writer.Send(Frame{fill})
		}
		time.Sleep(Patience + time.Second)
		writer.Send(Frame{fill})
		if err := <-failed; !errors.Is(err, ErrStalled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestASlowReaderIsNeverGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		defer r.Close()
		writer, count := NewWriter(w, func(err error) { t.Error(err) }), 2*MaxBacklog/len(fill)
		for range count {
			writer.Send(Frame{fill})
		}
		for range 4 {
			time.Sleep(Patience / 2)
			_, _ = io.CopyN(io.Discard, r, WriteSize)
			writer.Send(Frame{fill})
		}
		if _, err := io.CopyN(io.Discard, r, int64((count+4)*(len(fill)+1)-4*WriteSize)); err != nil {
			t.Fatal(err)
		}
		if synctest.Wait(); writer.Behind(0) != nil {
			t.Error("more was written than was sent")
		}
	})
}

func TestEveryHugeLineThatIsBegunIsDone(t *testing.T) {
	begun, open := 0, 0
	begin := func() func() { begun++; open++; return func() { open-- } }
	OnHugeLine.Store(&begin)
	defer OnHugeLine.Store(nil)
	huge := strings.Repeat("x", hugeLine+2*chunkSize) + "\n"
	r := NewReader(strings.NewReader(huge + "small\n" + strings.Repeat("x", MaxMessage+1) + "\n" + huge))
	var opens []int
	for err := error(nil); !errors.Is(err, io.EOF); opens = append(opens, open) {
		_, err = r.Next()
	}
	if !slices.Equal(opens, []int{1, 0, 0, 1, 0}) || begun != 3 {
		t.Errorf("%d were begun, and after each line %v were open", begun, opens)
	}
}
