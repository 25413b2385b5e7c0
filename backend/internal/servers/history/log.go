// Package history records every tool call, and the starts and stops of servers, as JSON lines on disk.
//
// Recording never blocks or fails a call: records are queued, then masked and written by another goroutine.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/notify"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

const (
	maxAge = 30 * 24 * time.Hour
	// maxBytes bounds all files together. Results may take maxResultBytes of it.
	maxBytes, maxResultBytes = 100e6, 30e6
	// maxPayload is the largest call, request and reply together, that is kept whole.
	maxPayload = 4 << 20
	// maxQueueBytes bounds what waits for a disk that has stopped answering.
	maxQueueBytes = 32 << 20
	// longCall is how long a call must run to be noted on disk, so that a crash leaves a trace of it.
	longCall = time.Second
	// flushPause lets the calls of a burst share one write, which would otherwise cost as much as relaying each.
	flushPause = 20 * time.Millisecond
)

// Log is safe for concurrent use.
type Log struct {
	masker  *redact.Masker
	changed notify.Signal
	pruning *time.Timer

	// disk guards the files and the fields of this group. No call waits for it. It is taken before mu.
	disk           sync.Mutex
	calls, results journal
	modeFile       state.File[api.HistoryMode]
	runningFile    state.File[[]record]
	spare          []entry // the queue's next array
	written        uint64  // the seq of the newest record that has left the queue

	mu         sync.Mutex
	mode       api.HistoryMode
	seq        uint64
	running    map[CallID]*runningCall
	queue      []entry
	queueBytes int
	flushed    time.Time
	// flushDue and checkDue say that flush and checkRunning are on their way. notesStale says that runningFile is.
	flushDue, checkDue, notesStale bool
	clears                         int
	problem                        error
	summaries                      map[segment]*summary // replaced, never changed
}

// CallID tells a call from the others that are running.
type CallID struct {
	Session string
	Number  uint64
}

// Call is a tool call as the pool saw it. Nothing in it is masked or shortened yet.
type Call struct {
	api.Activity
	Request, Reply []byte
}

type runningCall struct {
	api.Activity
	noted bool
}

var spareCalls = sync.Pool{New: func() any { return new(runningCall) }}

// Open carries on the stored history. Calls that the last daemon left running are recorded as interrupted.
func Open(dirs state.Dirs, masker *redact.Masker) *Log {
	dir := dirs.StatePath("history")
	l := &Log{
		// The mode lies outside the folder, so that deleting the folder does not switch the history back on.
		modeFile: state.File[api.HistoryMode]{Path: dirs.StatePath("history.json"), Version: 1},
		masker:   masker, running: map[CallID]*runningCall{},
		calls: journal{dir: dir}, results: journal{dir: filepath.Join(dir, "results")},
		runningFile: state.File[[]record]{Path: filepath.Join(dir, "running.json"), Version: 1},
	}
	if l.mode, l.problem = l.modeFile.Load(); l.problem != nil {
		l.mode = api.HistoryOff // the user may have asked for that
	}
	l.mode = cmp.Or(l.mode, api.HistoryCalls)
	l.seq = l.calls.lastSeq()
	l.written, l.notesStale = l.seq, true
	interrupted, _ := l.runningFile.Load() // a damaged note is only a lost trace
	for _, r := range interrupted {
		reason := message.New("history.interrupted")
		if !r.Reason.IsZero() {
			reason = message.New("rules.interrupted-waiting")
		}
		r.Outcome, r.Reason = api.OutcomeInterrupted, reason
		l.add(entry{Activity: r.Activity})
	}
	l.flush()
	l.disk.Lock()
	defer l.disk.Unlock()
	l.pruning = time.AfterFunc(0, l.pruneHourly)
	return l
}

// Close writes what is queued.
func (l *Log) Close() {
	l.flush()
	l.disk.Lock()
	defer l.disk.Unlock()
	l.pruning.Stop()
}

// SetMode changes what is recorded from now on. Any mode but HistoryResults deletes the results that were kept.
func (l *Log) SetMode(mode api.HistoryMode) error {
	if !slices.Contains([]api.HistoryMode{api.HistoryOff, api.HistoryCalls, api.HistoryResults}, mode) {
		return api.Fail(api.CodeInvalid, "history.bad-mode", "mode", string(mode))
	}
	l.flush()
	l.disk.Lock()
	defer l.disk.Unlock()
	defer l.changed.Raise()
	l.mu.Lock()
	l.mode, l.problem = mode, nil // it holds for this run even where it cannot be saved
	l.mu.Unlock()
	l.prune()
	return errors.Join(l.modeFile.SetAside(), l.modeFile.Save(mode))
}

// Mode says how much is recorded.
func (l *Log) Mode() api.HistoryMode {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mode
}

// Problem says why the latest records were lost, if they were.
func (l *Log) Problem() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.problem
}

// Changed is closed when a call next begins or a record is written.
func (l *Log) Changed() <-chan struct{} { return l.changed.Changed() }

// Begin shows a call as running, until End is given the same id.
func (l *Log) Begin(id CallID, call api.Activity) {
	call.Kind, call.Outcome = api.ActivityCall, api.OutcomeRunning
	l.mu.Lock()
	call.Seq = l.nextSeq()
	running := spareCalls.Get().(*runningCall)
	*running, l.running[id] = runningCall{Activity: call}, running
	if !l.checkDue {
		l.checkDue = true
		time.AfterFunc(longCall, l.checkRunning)
	}
	l.mu.Unlock()
	l.changed.Raise()
}

// SetWaiting says whether a running call waits for the user's approval.
func (l *Log) SetWaiting(id CallID, waiting bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if call := l.running[id]; call != nil {
		if call.Reason = (message.Message{}); waiting {
			call.Reason = message.New("rules.call-waits")
		}
		l.notesStale = l.notesStale || call.noted
		l.flushSoon()
		l.changed.Raise()
	}
}

// End records a call. One that was refused at once needs no Begin.
func (l *Log) End(id CallID, call Call) {
	l.mu.Lock()
	if running := l.running[id]; running != nil {
		l.notesStale = l.notesStale || running.noted
		delete(l.running, id)
		*running = runningCall{}
		spareCalls.Put(running)
	}
	mode := l.mode
	l.mu.Unlock()
	l.add(entryOf(call, mode == api.HistoryResults))
}

// Note records the start or stop of a server.
func (l *Log) Note(event api.Activity) {
	event.At = time.Now().UnixMilli()
	event.Time = event.At
	l.add(entry{Activity: event})
}

func (l *Log) add(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.mode == api.HistoryOff:
		l.changed.Raise() // a running call may have ended
	case l.queueBytes > maxQueueBytes:
		l.problem = message.Error("history.disk-behind")
	default:
		if l.queueBytes > maxQueueBytes/2 { // the call matters more than its result
			e.payload = nil
		}
		e.Seq = l.nextSeq()
		l.queue, l.queueBytes = append(l.queue, e), l.queueBytes+e.size()
	}
	l.flushSoon()
}

// flushSoon runs under l.mu.
func (l *Log) flushSoon() {
	if !l.flushDue {
		l.flushDue = true
		time.AfterFunc(time.Until(l.flushed.Add(flushPause)), func() { l.flush() })
	}
}

// nextSeq follows the clock in microseconds, so that it also dates the file that is named after it.
func (l *Log) nextSeq() uint64 {
	l.seq = max(l.seq+1, uint64(time.Now().UnixMicro()))
	return l.seq
}

// flush writes the queue, and returns the seq up to which the files are complete.
func (l *Log) flush() uint64 {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.mu.Lock()
	queue, notesStale := l.queue, l.notesStale
	l.queue, l.queueBytes, l.flushDue, l.notesStale = l.spare, 0, false, false
	l.flushed = time.Now()
	l.mu.Unlock()

	names := map[string]string{}
	var text line
	for _, e := range queue {
		if e.payload != nil {
			stored, err := encode(storedPayload{e.Seq, l.maskedPayload(*e.payload)})
			l.results.add(e.Seq, stored)
			e.HasPayload = err == nil
		}
		r := recordOf(l.maskedAmong(e.Activity, names))
		text = r.appendTo(text[:0])
		l.calls.add(e.Seq, text)
		l.written = e.Seq
	}
	defer l.reuse(queue)
	if len(queue) > 0 {
		err := errors.Join(l.calls.write(), l.results.write())
		if l.calls.grown || l.results.grown {
			l.prune()
		}
		l.mu.Lock()
		l.problem = err
		l.mu.Unlock()
		l.changed.Raise()
	}
	if notesStale {
		l.saveNotes()
	}
	return l.written
}

func (l *Log) reuse(queue []entry) {
	if clear(queue); cap(queue) > 1024 {
		queue = nil
	}
	l.spare = queue[:0]
}

// checkRunning has the calls noted that have run for long, and comes again while any call runs.
func (l *Log) checkRunning() {
	l.mu.Lock()
	for _, call := range l.running {
		if !call.noted && l.mode != api.HistoryOff && time.Since(time.UnixMilli(call.Time)) >= longCall {
			call.noted, l.notesStale = true, true
		}
	}
	if l.checkDue = len(l.running) > 0; l.checkDue {
		time.AfterFunc(longCall, l.checkRunning)
	}
	stale := l.notesStale
	l.mu.Unlock()
	if stale {
		l.flush()
	}
}

func (l *Log) saveNotes() {
	var notes []record
	for _, call := range l.runningCalls() {
		if call.noted {
			notes = append(notes, recordOf(call.Activity))
		}
	}
	if removeFile(l.runningFile.Path) == nil && notes != nil {
		_ = l.runningFile.Save(notes) // a full disk is reported when the calls end
	}
}

// runningCalls returns them masked, the oldest first.
func (l *Log) runningCalls() (calls []runningCall) {
	l.mu.Lock()
	for _, call := range l.running {
		calls = append(calls, *call)
	}
	l.mu.Unlock()
	for i, call := range calls {
		calls[i].Activity = l.masked(entryOf(Call{Activity: call.Activity}, false).Activity)
	}
	slices.SortFunc(calls, func(a, b runningCall) int { return cmp.Compare(a.Seq, b.Seq) })
	return calls
}

func (l *Log) pruneHourly() {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.prune()
	l.pruning.Reset(time.Hour)
}

// prune runs under l.disk.
func (l *Log) prune() {
	resultBytes := int64(0)
	if l.Mode() == api.HistoryResults {
		resultBytes = maxResultBytes
	}
	l.calls.prune(maxBytes - l.results.prune(resultBytes) - segmentBytes)
}

// Clear deletes all that was recorded.
func (l *Log) Clear() error {
	l.flush()
	l.disk.Lock()
	defer l.disk.Unlock()
	defer l.changed.Raise()
	l.mu.Lock()
	l.clears++
	l.mu.Unlock()
	return errors.Join(l.results.clear(), l.calls.clear())
}

// Payload returns a call's whole request and reply, if they are kept.
func (l *Log) Payload(seq uint64) (payload api.Payload, kept bool) {
	l.flush()
	for line := range l.results.backwards(func(s segment) bool { return s.first <= seq }, bytes.Lines) {
		if at := seqOf(line); at == seq {
			return payload, json.Unmarshal(line, &payload) == nil
		} else if at != 0 && at < seq {
			break
		}
	}
	return payload, false
}
