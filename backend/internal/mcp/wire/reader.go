package wire

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

const (
	idleBuffer = 8 << 10
	chunkSize  = 256 << 10
	hugeLine   = 4 << 20
	// endlessLine is how much of one line is skipped before the stream is given up.
	endlessLine = 16 * MaxMessage
)

// ErrEndless ends a stream whose line never ends.
var ErrEndless = errors.New("a line of over 1 GiB has no end")

// OnHugeLine, if set, is called when a line turns out to have several MiB, and done when its reader asks for the next.
var OnHugeLine atomic.Pointer[func() (done func())]

var (
	chunks        = sync.Pool{New: func() any { return new([chunkSize]byte) }}
	byteOrderMark = []byte("\xef\xbb\xbf")
)

// Reader splits a stream into lines. Between messages it holds one small buffer.
type Reader struct {
	source io.Reader
	buffer []byte
	unread []byte
	err    error
	// skipping is set while the rest of a line that was reported as too large is still to come.
	skipping bool
	hugeDone func()
}

// NewReader reads from source.
func NewReader(source io.Reader) *Reader {
	return &Reader{source: source, buffer: make([]byte, idleBuffer)}
}

// Next returns the next line that is not blank, trimmed, for the caller to keep. A line past MaxMessage gives a
// *Malformed, after which reading can go on; any other error is final.
func (r *Reader) Next() (_ []byte, err error) {
	r.endHuge()
	defer func() {
		if err != nil {
			r.endHuge()
		}
	}()
	if r.skipping {
		r.skipping = false
		if _, err := r.skipLine(nil); err != nil {
			return nil, err
		}
	}
	for len(r.unread) > 0 || r.err == nil {
		line, err := r.line()
		if err != nil {
			return nil, err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)); len(line) > 0 {
			return line, nil
		}
	}
	return nil, r.err
}

func (r *Reader) endHuge() {
	if r.hugeDone != nil {
		r.hugeDone()
		r.hugeDone = nil
	}
}

// Ready reports whether a message has arrived whole, so that Next will return it without waiting.
func (r *Reader) Ready() bool { return IsObject(r.unread) && bytes.IndexByte(r.unread, '\n') >= 0 }

func (r *Reader) line() ([]byte, error) {
	for searched := 0; ; {
		if i := bytes.IndexByte(r.unread[searched:], '\n'); i >= 0 {
			line := bytes.Clone(r.unread[:searched+i])
			r.unread = r.unread[searched+i+1:]
			return line, nil
		}
		if searched = len(r.unread); searched >= len(r.buffer) || r.err != nil {
			return r.longLine()
		}
		copy(r.buffer, r.unread)
		r.unread = r.buffer[:searched+r.read(r.buffer[searched:])]
	}
}

func (r *Reader) read(into []byte) (n int) {
	n, r.err = r.source.Read(into)
	return n
}

// longLine gathers a line in pooled chunks and joins them once, where a growing buffer would leave a trail of garbage.
func (r *Reader) longLine() ([]byte, error) {
	pieces, size := [][]byte{r.unread}, len(r.unread)
	r.unread = nil
	var free []byte
	for ended := false; !ended && r.err == nil; {
		if size > MaxMessage {
			return nil, r.refuse(pieces)
		} else if begin := OnHugeLine.Load(); begin != nil && size > hugeLine && r.hugeDone == nil {
			r.hugeDone = (*begin)()
		}
		if len(free) == 0 {
			chunk, _ := chunks.Get().(*[chunkSize]byte)
			defer chunks.Put(chunk) // in use until they have been joined
			free = chunk[:]
		}
		n := r.read(free)
		var piece, rest []byte
		piece, rest, ended = bytes.Cut(free[:n], []byte("\n"))
		pieces, size, free, r.unread = append(pieces, piece), size+len(piece), free[n:], bytes.Clone(rest)
	}
	if size > MaxMessage {
		return nil, TooLarge(pieces[0], lastBytes(pieces))
	}
	return bytes.Join(pieces, nil), nil
}

// refuse reports an oversized line at once if its id came first, and else when its end has been seen.
func (r *Reader) refuse(pieces [][]byte) error {
	if known := TooLarge(pieces[0], nil); known.ID != nil {
		r.skipping = true
		return known
	}
	head := bytes.Clone(pieces[0])
	tail, err := r.skipLine(lastBytes(pieces))
	if err != nil {
		return err
	}
	return TooLarge(head, tail)
}

// skipLine discards the rest of a line and returns its last bytes, of which tail came before.
func (r *Reader) skipLine(tail []byte) ([]byte, error) {
	for skipped := 0; r.err == nil; {
		piece, rest, ended := bytes.Cut(r.buffer[:r.read(r.buffer)], []byte("\n"))
		tail = append(append(tail[:0], tail[max(0, len(tail)-edge):]...), piece...)
		if ended {
			r.unread = rest
			return tail, nil
		}
		if skipped += len(piece); skipped > endlessLine {
			r.err = ErrEndless
		}
	}
	return nil, r.err
}

func lastBytes(pieces [][]byte) []byte {
	first, size := len(pieces), 0
	for first > 0 && size < edge {
		first--
		size += len(pieces[first])
	}
	return bytes.Join(pieces[first:], nil)
}
