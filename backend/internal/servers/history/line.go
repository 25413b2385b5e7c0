package history

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

// record is one line of the history.
type record struct {
	api.Activity
	// ReasonZh is stored because a message cannot be worded again from its text.
	ReasonZh string `json:"reasonZh,omitempty"`
}

func recordOf(a api.Activity) record {
	if a.Reason.ID() == "" {
		return record{Activity: a}
	}
	return record{a, a.Reason.In(message.Chinese)}
}

func (r *record) activity() api.Activity {
	if r.ReasonZh != "" {
		r.Reason = message.New("history.stored", "en", r.Reason.String(), "zh", r.ReasonZh)
	}
	return r.Activity
}

// appendTo writes what encoding/json would, without its reflection, which every call would pay for. filter relies on the
// order of the fields.
func (r *record) appendTo(l line) line {
	l = strconv.AppendUint(append(l, `{"seq":`...), r.Seq, 10)
	l = l.whole("time", r.Time).whole("at", r.At).millis("durationMs", r.DurationMs).text("kind", string(r.Kind))
	l = l.optionalText("outcome", string(r.Outcome)).text("server", r.Server).text("tool", r.Tool).text("agent", r.Agent)
	l = l.text("project", r.Project).text("session", r.Session).optionalText("subfolder", r.Subfolder)
	l = l.optionalText("reason", r.Reason.String()).optionalText("detail", r.Detail)
	l = l.optionalMillis("waitMs", r.WaitMs).optionalMillis("startupMs", r.StartupMs).optionalMillis("runMs", r.RunMs)
	l = l.optionalWhole("requestBytes", r.RequestBytes).optionalWhole("resultBytes", r.ResultBytes)
	if r.HasPayload {
		l = append(l.key("hasPayload"), "true"...)
	}
	if len(r.Arguments) > 0 {
		l = append(l.key("arguments"), r.Arguments...) // shorten has put them on one line
	}
	return append(l.optionalText("reasonZh", r.ReasonZh), "}\n"...)
}

// line is a JSON object that is being written.
type line []byte

func (l line) key(name string) line { return append(append(append(l, `,"`...), name...), `":`...) }

func (l line) whole(name string, n int64) line { return strconv.AppendInt(l.key(name), n, 10) }

func (l line) millis(name string, n float64) line {
	return strconv.AppendFloat(l.key(name), n, 'f', -1, 64)
}

func (l line) text(name, text string) line {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(l.key(name), quoted(text)...)
	}
	return append(append(append(l.key(name), '"'), text...), '"')
}

func (l line) optionalWhole(name string, n int) line {
	if n == 0 {
		return l
	}
	return l.whole(name, int64(n))
}

func (l line) optionalMillis(name string, n float64) line {
	if n == 0 {
		return l
	}
	return l.millis(name, n)
}

func (l line) optionalText(name, text string) line {
	if text == "" {
		return l
	}
	return l.text(name, text)
}

// encode returns one line, with <, > and & as they are, so that a search finds them.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// quoted writes text as the history's lines do.
func quoted(text string) []byte {
	out, _ := encode(text) // any string encodes
	return out[:len(out)-len("\n")]
}
