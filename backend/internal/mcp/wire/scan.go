package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
)

const (
	maxDepth = 10_000
	// maxMembers bounds the objects that are taken apart: a message's params or result, their _meta.
	maxMembers = 4096
)

// scanner checks JSON and finds its members in one pass, without copying. gjson would take three passes for that, and
// its validation recurses without limit, so a line of brackets would overflow the daemon's stack.
type scanner struct {
	data  []byte
	at    int
	depth int
}

// peek skips white space and returns the next byte, or 0 at the end. It turns line breaks into spaces, so that
// nothing inside a message can pass for a message of its own further on.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		switch b := s.data[s.at]; b {
		case ' ', '\t':
		case '\r', '\n':
			s.data[s.at] = ' '
		default:
			return b
		}
	}
	return 0
}

func (s *scanner) take(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.at++
	return true
}

func (s *scanner) atEnd() bool { return s.peek() == 0 && s.at == len(s.data) }

// span returns the text that read passes over, or nil if it fails.
func (s *scanner) span(read func() bool) []byte {
	s.peek()
	start := s.at
	if !read() {
		return nil
	}
	return s.data[start:s.at:s.at]
}

func (s *scanner) value() bool {
	switch s.peek() {
	case '"':
		return s.text()
	case '{':
		return s.sequence('{', '}', func() bool { return s.text() && s.take(':') && s.value() })
	case '[':
		return s.sequence('[', ']', s.value)
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	default:
		return s.number()
	}
}

func (s *scanner) sequence(opening, closing byte, element func() bool) bool {
	if s.depth++; s.depth > maxDepth || !s.take(opening) {
		return false
	}
	for first := true; !s.take(closing); first = false {
		if !first && !s.take(',') || !element() {
			return false
		}
	}
	s.depth--
	return true
}

// members reads an object. It leaves each value to read, and hands each member to found.
func (s *scanner) members(read func(name []byte) bool, found func(Member)) bool {
	count := 0
	return s.sequence('{', '}', func() bool {
		key := s.span(s.text)
		if count++; key == nil || !s.take(':') || count > maxMembers {
			return false
		}
		name := key[1 : len(key)-1]
		if bytes.IndexByte(name, '\\') >= 0 {
			name = []byte(Text(key))
		}
		value := s.span(func() bool { return read(name) })
		if value != nil {
			found(Member{key: key, name: name, Value: value})
		}
		return value != nil
	})
}

func (s *scanner) object(o *Object) bool {
	found := make(Object, 0, 8) // on the stack, so that the heap gets only what is needed
	valid := s.members(func([]byte) bool { return s.value() }, func(m Member) { found = append(found, m) })
	*o = append(make(Object, 0, len(found)), found...)
	return valid
}

func (s *scanner) word(word string) bool {
	if !bytes.HasPrefix(s.data[s.at:], []byte(word)) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *scanner) number() bool {
	s.oneOf("-")
	if !s.oneOf("0") && !s.digits() || s.oneOf(".") && !s.digits() {
		return false
	}
	if !s.oneOf("eE") {
		return true
	}
	s.oneOf("+-")
	return s.digits()
}

func (s *scanner) digits() bool {
	start := s.at
	for s.at < len(s.data) && s.data[s.at]-'0' < 10 {
		s.at++
	}
	return s.at > start
}

func (s *scanner) oneOf(set string) bool {
	if s.at == len(s.data) || strings.IndexByte(set, s.data[s.at]) < 0 {
		return false
	}
	s.at++
	return true
}

var shortEscapes = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

func (s *scanner) text() bool {
	if !s.take('"') {
		return false
	}
	for rest := s.data[s.at:]; ; {
		switch rest = rest[plainPrefix(rest):]; {
		case len(rest) > 1 && rest[0] == '\\' && shortEscapes[rest[1]]:
			rest = rest[2:]
		case len(rest) > 0 && rest[0] == '"':
			s.at = len(s.data) - len(rest) + 1
			return true
		case isCodePoint(rest):
			rest = rest[6:]
		default:
			return false
		}
	}
}

func isCodePoint(escape []byte) bool {
	var decoded [2]byte
	if len(escape) < 6 || escape[0] != '\\' || escape[1] != 'u' {
		return false
	}
	_, err := hex.Decode(decoded[:], escape[2:6])
	return err == nil
}

// plainPrefix counts the bytes before the first quote, backslash or control character. Large messages are mostly
// strings, so it looks at eight bytes at a time: subtracting borrows into the top bit of the first byte that is lower.
func plainPrefix(data []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; len(data)-n >= 8; n += 8 {
		w := binary.LittleEndian.Uint64(data[n:])
		if found := ((w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)) &^ w & tops; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(data) && data[n] >= ' ' && data[n] != '"' && data[n] != '\\' {
		n++
	}
	return n
}
