package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// MaskJSON is Mask for each string and number of a JSON text, which stays valid. It also hides all that lies under a key
// with a credential's name, and the value that such a name labels. Any other text becomes a masked string.
func (m *Masker) MaskJSON(text []byte) json.RawMessage { return maskJSON(text, m.Mask, labelledValues) }

// MaskForApproval is MaskJSON for a call that the user is asked about. Inside a text it hides only known values: a guess
// such as token="..." would let a call hide a command from the user.
func (m *Masker) MaskForApproval(text []byte) json.RawMessage {
	return maskJSON(text, func(text string) string {
		return Replace(text, occurrences(m, text, false), func(string) string { return Hidden })
	}, func([]byte) map[int]bool { return nil })
}

// maskJSON also hides the strings and numbers at the offsets that more returns.
func maskJSON(text []byte, mask func(string) string, more func(valid []byte) map[int]bool) json.RawMessage {
	if len(text) == 0 {
		return nil
	} else if !json.Valid(text) {
		return quote(mask(string(text)))
	}
	var out []byte
	secretAt := more(text)
	// hiddenFrom is the depth of the key whose value is being hidden, or 0.
	copied, depth, hiddenFrom := 0, 0, 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']' || c == ',':
			if hiddenFrom == depth {
				hiddenFrom = 0
			}
			if c != ',' {
				depth--
			}
		case startsScalar(c):
			token, plain := scalarAt(text[at:])
			end, masked := at+len(token), mask(plain)
			if key := isKey(text[end:]); key && hiddenFrom == 0 && namesCredential(plain) {
				hiddenFrom = depth
			} else if !key && (hiddenFrom != 0 || secretAt[at]) && plain != "" {
				masked = Hidden
			}
			if masked != plain {
				out, copied = append(append(out, text[copied:at]...), quote(masked)...), end
			}
			at = end - 1
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// labelledValues finds the values in such objects as {"name": "Password", "value": "..."}, which tools that fill a form or set a
// variable take.
func labelledValues(text []byte) (offsets map[int]bool) {
	if !bytes.Contains(text, []byte(`alue"`)) && !bytes.Contains(text, []byte(`ext"`)) {
		return nil
	}
	type object struct {
		key    string
		secret bool
		values []int
	}
	offsets, open := map[int]bool{}, []object{{}}
	for at := 0; at < len(text); at++ {
		switch c, inner := text[at], &open[len(open)-1]; {
		case c == '{': // an array's elements count as its key's
			open = append(open, object{})
		case c == '}':
			for _, value := range inner.values {
				offsets[value] = inner.secret
			}
			open = open[:len(open)-1]
		case startsScalar(c):
			token, plain := scalarAt(text[at:])
			switch {
			case isKey(text[at+len(token):]):
				inner.key = strings.ToLower(plain)
			case inner.key == "value" || inner.key == "text":
				inner.values = append(inner.values, at)
			case slices.Contains([]string{"name", "key", "label", "field", "element", "selector"}, inner.key):
				inner.secret = inner.secret || len(plain) <= longestName && (passwordLabel().MatchString(plain) || namesCredential(plain))
			}
			at += len(token) - 1
		}
	}
	return offsets
}

// passwordLabel is how a form names such a field.
var passwordLabel = pattern(`(?i)(password|密码|密钥|令牌)\W*(field|input|box|textbox|输入框|框)?\W*$`)

func startsScalar(c byte) bool { return c == '"' || c == '-' || '0' <= c && c <= '9' }

// isKey looks at what follows a string.
func isKey(rest []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(":")) }

// scalarAt returns the string or number that valid JSON starts with, as written and as it reads.
func scalarAt(text []byte) (token []byte, plain string) {
	if text[0] != '"' {
		token = text[:len(text)-len(bytes.TrimLeft(text, "+-.eE0123456789"))]
		return token, string(token)
	}
	end := 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if token = text[:end+1]; bytes.IndexByte(token, '\\') < 0 {
		return token, string(token[1:end])
	}
	_ = json.Unmarshal(token, &plain)
	return token, plain
}

func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return bytes.TrimSpace(out.Bytes())
}
