package serverlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

const (
	maxLine = 8 << 10
	// More of a long line is gathered than is kept, so that a secret across the cut is still whole when it is masked.
	maxGathered = 64 << 10
	recentLines = 30
	tailLines   = 8
	maxTailLine = 400

	// Masking and storing a flood would take the time of other servers' calls, so past these only its end is kept.
	burstBytes, bytesPerSecond = 4 << 20, 128 << 10
	floodPause                 = time.Millisecond
	// pause is how long output that is held back, or lacks its newline, waits to be shown.
	pause = time.Second
)

// errorLine finds the line of a stack trace that says what went wrong. Its frames and quoted code are indented.
var errorLine = regexp.MustCompile(`(?i)^(\S.*)?(error|exception|fatal|panic|cannot|not found|denied)`)

// Stderr turns one process's output into lines of a Log, and remembers the last few to explain its end.
type Stderr struct {
	log     *Log
	session string
	budget  *rate.Limiter

	mu      sync.Mutex // held while adding to the log, which keeps the order; only this process waits for it
	held    []byte     // the end of a flood
	skipped int
	partial []byte
	recent  []string
	later   *time.Timer
}

// Stderr returns the writer for one run of a session's instance.
func (l *Log) Stderr(session string) *Stderr {
	w := &Stderr{log: l, session: session, budget: rate.NewLimiter(bytesPerSecond, burstBytes)}
	w.later = time.AfterFunc(pause, w.flush)
	w.later.Stop()
	return w
}

func (w *Stderr) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.held) == 0 && w.budget.AllowN(time.Now(), len(p)) {
		if w.split(p); len(w.partial) > 0 {
			w.later.Reset(pause)
		}
		return len(p), nil
	}
	if len(w.held) == 0 {
		w.later.Reset(pause)
	}
	if w.held = append(w.held, p...); len(w.held) > 2*maxGathered {
		_, rest, _ := bytes.Cut(w.held[len(w.held)-maxGathered:], []byte{'\n'}) // no half of a secret is kept
		w.skipped += len(w.partial) + len(w.held) - len(rest)
		w.held, w.partial = append(w.held[:0], rest...), nil
		w.mu.Unlock()
		time.Sleep(floodPause)
		w.mu.Lock()
	}
	return len(p), nil
}

func (w *Stderr) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.later.Stop(); w.skipped > 0 {
		w.log.NoteEvent(w.session, message.New("servers.output-left-out", "bytes", w.skipped))
	}
	if len(w.held) > 0 && w.held[len(w.held)-1] != '\n' { // the rest of the line is on its way
		w.split(w.held)
		w.later.Reset(pause)
	} else {
		w.split(append(w.held, '\n'))
	}
	w.held, w.skipped = nil, 0
}

// Restart forgets the last lines, for a process that takes the place of another.
func (w *Stderr) Restart() {
	w.lastLines()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = nil
}

func (w *Stderr) lastLines() []string {
	w.flush()
	w.flush() // the first may leave a line unfinished
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.recent)
}

// Tail returns the last lines that are not blank.
func (w *Stderr) Tail() string {
	lines := w.lastLines()
	return strings.Join(lines[max(len(lines)-tailLines, 0):], "\n")
}

// Telling returns the one line that best says why the process ended.
func (w *Stderr) Telling() string {
	lines := w.lastLines()
	if i := slices.IndexFunc(lines, errorLine.MatchString); i >= 0 {
		return lines[i]
	} else if len(lines) > 0 {
		return strings.TrimSpace(lines[len(lines)-1])
	}
	return ""
}

func (w *Stderr) split(p []byte) {
	var lines []api.LogLine
	for chunk := range bytes.Lines(p) {
		w.partial = append(w.partial, chunk[:min(len(chunk), maxGathered-len(w.partial))]...)
		if chunk[len(chunk)-1] != '\n' {
			break
		}
		text := strings.TrimRight(string(w.partial), " \t\r\n")
		if w.partial = nil; text == "" {
			continue
		}
		line := w.log.line("stderr", w.session, text)
		lines = append(lines, line)
		w.recent = append(w.recent[max(len(w.recent)-recentLines+1, 0):], shorten(line.Text, maxTailLine))
	}
	w.log.add(lines)
}

func shorten(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
