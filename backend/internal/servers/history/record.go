package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

// limits bounds a JSON value: the bytes of each text in it, and about those of the whole.
type limits struct{ text, total int }

var (
	// A value is cut twice. Masking comes between, so that the final cut cannot leave the first half of a secret.
	beforeMasking = limits{text: 4096, total: 16384}
	afterMasking  = limits{text: 300, total: 2048}
)

const ellipsis = "…"

// entry is a record that has not been masked yet.
type entry struct {
	api.Activity
	payload *api.Payload
}

// entryOf keeps no more of a call than will be needed, since its messages may be of many megabytes.
func entryOf(call Call, withPayload bool) entry {
	e := entry{Activity: call.Activity}
	e.Kind, e.At = api.ActivityCall, time.Now().UnixMilli()
	e.RequestBytes, e.ResultBytes = len(call.Request), len(call.Reply)
	if e.Outcome == api.OutcomeRunning {
		e.DurationMs = float64(e.At - e.Time)
	}
	e.Arguments = shorten(e.Arguments, beforeMasking)
	e.Tool, e.Server = redact.Cut(e.Tool, beforeMasking.text), redact.Cut(e.Server, beforeMasking.text)
	if e.Outcome == api.OutcomeError && e.Reason.IsZero() {
		said := gjson.GetManyBytes(call.Reply, "error.message", `result.content.#(type=="text").text`)
		e.Reason = message.Text(redact.Cut(cmp.Or(said[0].Str, said[1].Str), beforeMasking.text))
	}
	if withPayload && e.RequestBytes+e.ResultBytes <= maxPayload {
		e.payload = &api.Payload{Request: call.Request, Reply: call.Reply}
	}
	return e
}

func (e entry) size() int {
	const fixed = 512
	if e.payload != nil {
		return fixed + e.RequestBytes + e.ResultBytes
	}
	return fixed + len(e.Arguments)
}

func (l *Log) masked(a api.Activity) api.Activity {
	return l.maskedAmong(a, map[string]string{})
}

// maskedAmong notes each text that it has masked, since the calls of a burst repeat their names.
func (l *Log) maskedAmong(a api.Activity, seen map[string]string) api.Activity {
	text := func(text string) string {
		masked, known := seen[text]
		if !known {
			masked = redact.Cut(l.masker.Mask(text), afterMasking.text)
			seen[text] = masked
		}
		return masked
	}
	a.Server, a.Tool, a.Agent = text(a.Server), text(a.Tool), text(a.Agent)
	a.Reason = a.Reason.Map(text)
	if a.Kind == api.ActivityCall {
		a.Arguments = shorten(l.masker.MaskJSON(a.Arguments), afterMasking)
	} else {
		a.Arguments = nil
	}
	return a
}

type storedPayload struct {
	Seq uint64 `json:"seq"`
	api.Payload
}

func (l *Log) maskedPayload(payload api.Payload) api.Payload {
	for _, part := range []*json.RawMessage{&payload.Request, &payload.Reply} {
		if len(*part) > 0 {
			*part = l.masker.MaskJSON(*part)
		}
	}
	return payload
}

// shorten returns valid, compact JSON within limits, with escapes written one way so that a search finds them. Each text is cut
// by itself, so a file's path survives the content that comes before it.
func shorten(value []byte, within limits) json.RawMessage {
	if len(value) == 0 {
		return []byte("{}")
	}
	if len(value) <= within.text && bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) && gjson.ValidBytes(value) {
		return pretty.Ugly(value)
	}
	s := shortener{limits: within}
	s.value(gjson.ParseBytes(value), 0)
	return s.out.Bytes()
}

type shortener struct {
	limits
	out bytes.Buffer
}

func (s *shortener) value(v gjson.Result, depth int) {
	const deepest = 16
	switch {
	case v.Type == gjson.String:
		s.quote(v.Str)
	case v.Type == gjson.JSON && depth < deepest:
		s.members(v, depth)
	case len(v.Raw) <= s.text && gjson.Valid(v.Raw):
		s.out.WriteString(v.Raw)
	default:
		s.quote(ellipsis)
	}
}

// members lets the arguments themselves take twice the total, so that one long list does not push out those after it.
func (s *shortener) members(v gjson.Result, depth int) {
	brackets, room, count := "[]", s.total, 0
	if v.IsObject() {
		brackets = "{}"
	}
	if depth == 0 {
		room *= 2
	}
	s.out.WriteByte(brackets[0])
	for key, member := range v.ForEach {
		if count++; count > 1 {
			s.out.WriteByte(',')
		}
		full := s.out.Len() >= room
		if full {
			key.Str, member = ellipsis, gjson.Result{Type: gjson.String, Str: ellipsis}
		}
		if v.IsObject() {
			s.quote(key.Str)
			s.out.WriteByte(':')
		}
		if s.value(member, depth+1); full {
			break
		}
	}
	s.out.WriteByte(brackets[1])
}

func (s *shortener) quote(text string) { s.out.Write(quoted(redact.Cut(text, s.text))) }
