package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// A file takes no further line once it has this size or age. Old records are deleted a file at a time.
	segmentBytes = 1 << 20
	segmentAge   = 24 * time.Hour
	// largestSegment is more than any file that a journal writes. Only that much of a file is read.
	largestSegment = segmentBytes + 4*maxPayload
)

// journal is a folder of files with one JSON record on each line, each file named after the seq of its first record.
// Records are only appended, so reading needs no lock. Its owner serialises the rest.
type journal struct {
	dir string
	// current is the file that takes the next line. After a restart or a failed write there is none, because the last
	// file may end in half a line.
	current segment
	pending bytes.Buffer
	failed  error
	// grown says that a file was begun or filled since the last prune.
	grown bool
}

type segment struct {
	first uint64
	size  int64
}

func (s segment) began() time.Time { return time.UnixMicro(int64(s.first)) }

func (j *journal) path(s segment) string {
	return filepath.Join(j.dir, fmt.Sprintf("%016d.jsonl", s.first))
}

// add buffers a record's line until the next write.
func (j *journal) add(seq uint64, line []byte) {
	next := segment{first: seq}
	if j.current.size+int64(j.pending.Len()) >= segmentBytes || next.began().Sub(j.current.began()) >= segmentAge {
		j.failed = j.write()
		j.current, j.grown = next, true
	}
	j.pending.Write(line)
}

// write appends what is buffered, and reports any failure since the last write.
func (j *journal) write() error {
	err := j.failed
	if j.pending.Len() > 0 {
		j.current.size += int64(j.pending.Len())
		j.grown = j.grown || j.current.size >= segmentBytes
		if failure := appendTo(j.path(j.current), j.pending.Bytes()); failure != nil {
			j.current, err = segment{}, failure
		}
	}
	if j.pending.Reset(); j.pending.Cap() > segmentBytes/2 {
		j.pending = bytes.Buffer{}
	}
	j.failed = nil
	return err
}

// appendTo keeps no file open, so that the user may delete the folder at any time. It does not bring back
// a state folder that was deleted.
func appendTo(path string, lines []byte) error {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.Mkdir(filepath.Dir(path), 0o700) == nil {
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// segments lists the files, the newest first.
func (j *journal) segments() (segments []segment) {
	files, _ := os.ReadDir(j.dir) // no folder is no history
	for _, file := range slices.Backward(files) {
		first, err := strconv.ParseUint(strings.TrimSuffix(file.Name(), ".jsonl"), 10, 64)
		if info, infoErr := file.Info(); err == nil && infoErr == nil && info.Mode().IsRegular() {
			segments = append(segments, segment{first, info.Size()})
		}
	}
	return segments
}

// prune deletes the oldest files until the rest are young enough and leave room for one more, and returns their size.
func (j *journal) prune(limit int64) (kept int64) {
	var total int64
	for _, s := range j.segments() {
		if total += s.size; total+segmentBytes <= limit && time.Since(s.began()) < maxAge {
			kept = total
		} else {
			_ = removeFile(j.path(s)) // on Windows a search may hold it open; the next prune tries again
		}
	}
	j.grown = false
	return kept
}

func (j *journal) clear() (err error) {
	for _, s := range j.segments() {
		err = errors.Join(err, removeFile(j.path(s)))
	}
	j.current = segment{}
	return err
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// backwards yields the lines of the chosen files, the newest first. A line is valid until the next, and may be damaged.
// Split gives the lines of one file that matter, in their order.
func (j *journal) backwards(chosen func(segment) bool, split func([]byte) iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buffer bytes.Buffer
		var lines [][]byte
		for _, s := range j.segments() {
			if !chosen(s) {
				continue
			}
			lines = slices.AppendSeq(lines[:0], split(j.read(s, &buffer)))
			for _, line := range slices.Backward(lines) {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// read returns what it can of a file, which may have been pruned meanwhile.
func (j *journal) read(s segment, buffer *bytes.Buffer) []byte {
	buffer.Reset()
	if file, err := os.Open(j.path(s)); err == nil {
		defer file.Close()
		_, _ = buffer.ReadFrom(io.LimitReader(file, min(s.size, largestSegment)))
	}
	return buffer.Bytes()
}

// lastSeq keeps the numbers rising where the clock was set back between two runs.
func (j *journal) lastSeq() uint64 {
	for line := range j.backwards(func(segment) bool { return true }, bytes.Lines) {
		if seq := seqOf(line); seq != 0 && json.Valid(line) {
			return seq
		}
	}
	return 0
}

func seqOf(line []byte) uint64 { return gjson.GetBytes(line, "seq").Uint() }
