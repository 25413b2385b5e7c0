package wire

import (
	"bytes"
	"io"
)

// Frame is JSON text in pieces, so that a new envelope goes round a payload without copying it. It has no line break.
type Frame [][]byte

var (
	openBrace, closeBrace     = []byte("{"), []byte("}")
	openBracket, closeBracket = []byte("["), []byte("]")
	comma, colon, null        = []byte(","), []byte(":"), []byte("null")

	versionAndID = []byte(`{"jsonrpc":"2.0","id":`)
	versionAlone = []byte(`{"jsonrpc":"2.0"`)
	methodKey    = []byte(`,"method":`)
	paramsKey    = []byte(`,"params":`)
	resultKey    = []byte(`,"result":`)
	errorKey     = []byte(`,"error":`)
)

// Request builds a request or, with a nil id, a notification. Nil params are left out.
func Request(id []byte, method string, params Object) Frame {
	frame := make(Frame, 0, 4*len(params)+7)
	if id == nil {
		frame = append(frame, versionAlone)
	} else {
		frame = append(frame, versionAndID, id)
	}
	frame = append(frame, methodKey, Quote(method))
	if params != nil {
		frame = params.appendTo(append(frame, paramsKey))
	}
	return append(frame, closeBrace)
}

// Notification builds a notification.
func Notification(method string, params Object) Frame { return Request(nil, method, params) }

// Result builds a response from the pieces of its result.
func Result(id []byte, result ...[]byte) Frame {
	frame := append(make(Frame, 0, len(result)+4), versionAndID, id, resultKey)
	return append(append(frame, result...), closeBrace)
}

// OwnResult finds the id and result in a response that Result built, without reading the result. It returns nil for
// any other message.
func OwnResult(line []byte) *Message {
	rest, ours := bytes.CutPrefix(line, versionAndID)
	s := scanner{data: rest}
	if !ours || !s.value() {
		return nil
	}
	if result, is := bytes.CutPrefix(rest[s.at:], resultKey); is {
		return &Message{Raw: line, ID: rest[:s.at], Result: bytes.TrimSuffix(result, closeBrace)}
	}
	return nil
}

// Failure builds a response from an encoded error. A nil id is written as null.
func Failure(id, encoded []byte) Frame {
	if id == nil {
		id = null
	}
	return Frame{versionAndID, id, errorKey, encoded, closeBrace}
}

// Array builds an array.
func Array(elements ...Frame) Frame {
	frame := Frame{openBracket}
	for i, element := range elements {
		if i > 0 {
			frame = append(frame, comma)
		}
		frame = append(frame, element...)
	}
	return append(frame, closeBracket)
}

// Len is the length of the text.
func (f Frame) Len() int {
	n := 0
	for _, piece := range f {
		n += len(piece)
	}
	return n
}

// Bytes copies the text into one piece.
func (f Frame) Bytes() []byte { return bytes.Join(f, nil) }

// WriteTo writes piece by piece, so w should be buffered.
func (f Frame) WriteTo(w io.Writer) (int64, error) {
	var total int64
	for _, piece := range f {
		n, err := w.Write(piece)
		if total += int64(n); err != nil {
			return total, err
		}
	}
	return total, nil
}
