package wire

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// NoteBacklog is how many bytes a reader may fall behind before messages that it can do without are dropped.
	NoteBacklog = 4 << 20
	// A reader is given up only if it is MaxBacklog bytes behind and has taken nothing for Patience.
	MaxBacklog = 2 * MaxMessage
	Patience   = 2 * time.Minute
	// copyBelow is the size under which copying a piece is cheaper than a write of its own.
	copyBelow = 16 << 10
	// maxSpare is the largest buffer that an idle writer keeps.
	maxSpare = 4 << 10
	// WriteSize is the most that is written at once, so that a slow reader's progress shows.
	WriteSize = 256 << 10
)

// ErrStalled is why a Writer gives up its reader.
var ErrStalled = errors.New("it has stopped reading its messages")

// Writer writes one message per line and never makes its caller wait for the reader: a goroutine writes, for as long
// as there is a backlog. A caller that could outrun the reader keeps the backlog bounded with Behind.
type Writer struct {
	to     io.Writer
	failed func(error)

	mu      sync.Mutex // guards the fields below
	queue   [][]byte
	run     []byte // small pieces, joined, that come after the queue
	spare   []byte // the last run, once it is written, for the next
	backlog int
	moved   time.Time             // when the reader last took anything, or the backlog began
	waiting map[int]chan struct{} // by the backlog that is waited for
	broken  bool
}

// NewWriter writes to a destination. At the first failure it calls failed, on a goroutine of its own, and from then on
// drops all messages.
func NewWriter(to io.Writer, failed func(error)) *Writer {
	return &Writer{to: to, failed: failed, waiting: map[int]chan struct{}{}}
}

// Send queues one message.
func (w *Writer) Send(frame Frame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.broken:
	case w.backlog > MaxBacklog && time.Since(w.moved) > Patience:
		w.fail(ErrStalled)
	default:
		if w.backlog == 0 {
			w.moved = time.Now()
			go w.drain()
		}
		w.enqueue(frame)
	}
}

// enqueue joins small pieces, and leaves large ones where they are.
func (w *Writer) enqueue(frame Frame) {
	size := frame.Len() + 1
	w.backlog += size
	if w.run == nil {
		w.run, w.spare = w.spare, nil
	}
	w.run = slices.Grow(w.run, min(size, copyBelow))
	for _, piece := range frame {
		if len(piece) >= copyBelow || len(w.run) >= 4*copyBelow {
			w.endRun()
		}
		if len(piece) >= copyBelow {
			w.queue = append(w.queue, piece)
		} else {
			w.run = append(w.run, piece...)
		}
	}
	w.run = append(w.run, '\n')
}

func (w *Writer) endRun() {
	if len(w.run) > 0 {
		w.queue = append(w.queue, w.run)
	}
	w.run = nil
}

// Offer is Send for a message that may be lost, such as progress: it is dropped while the reader is behind.
func (w *Writer) Offer(frame Frame) {
	if w.Behind(NoteBacklog) == nil {
		w.Send(frame)
	}
}

// Behind returns nil if at most limit bytes wait to be written. Otherwise its channel is closed once that is so, or
// writing has failed.
func (w *Writer) Behind(limit int) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.backlog <= limit {
		return nil
	}
	if w.waiting[limit] == nil {
		w.waiting[limit] = make(chan struct{})
	}
	return w.waiting[limit]
}

// Flush waits until all is written, or the reader has taken nothing for patience.
func (w *Writer) Flush(patience time.Duration) {
	for drained := w.Behind(0); drained != nil; drained = w.Behind(0) {
		select {
		case <-drained:
		case <-time.After(patience):
			w.mu.Lock()
			stuck := time.Since(w.moved) >= patience
			w.mu.Unlock()
			if stuck {
				return
			}
		}
	}
}

func (w *Writer) drain() {
	for piece, own := w.next(0, nil, nil); piece != nil; {
		written, err := w.to.Write(piece)
		piece, own = w.next(written, err, own)
	}
}

// next accounts for a write and takes the next piece. With none, the backlog is 0 and the goroutine ends. A piece that is
// the writer's own buffer comes back as free once it is written.
func (w *Writer) next(written int, err error, free []byte) (piece, own []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.fail(err)
	}
	if free != nil && cap(free) <= maxSpare {
		w.spare = free[:0]
	}
	if w.broken {
		return nil, nil
	}
	if w.setBacklog(w.backlog - written); w.backlog == 0 {
		w.queue = nil
		return nil, nil
	}
	if w.moved = time.Now(); len(w.queue) == 0 {
		piece, w.run = w.run, nil
		return piece, piece
	}
	if piece = w.queue[0]; len(piece) > WriteSize {
		w.queue[0] = piece[WriteSize:]
		return piece[:WriteSize], nil
	}
	w.queue[0], w.queue = nil, w.queue[1:]
	return piece, nil
}

func (w *Writer) setBacklog(backlog int) {
	w.backlog = backlog
	for limit, reached := range w.waiting {
		if backlog <= limit {
			close(reached)
			delete(w.waiting, limit)
		}
	}
}

func (w *Writer) fail(err error) {
	if !w.broken {
		w.broken, w.queue, w.run = true, nil, nil
		w.setBacklog(0)
		go w.failed(err)
	}
}
