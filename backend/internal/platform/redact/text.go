package redact

import (
	"strings"
)

// longestName bounds the search back from a = or : for the name before it.
const longestName = 64

// nameCues are parts of the names that isCredential accepts. Looking for them first keeps ordinary text cheap.
var nameCues = []string{"token", "secret", "pass", "key", "auth", "cookie", "bearer", "pwd", "pat", "credential", "sig"}

// namedInText finds NAME=VALUE, NAME: VALUE, "NAME": "VALUE" and --NAME VALUE where the name is a credential's.
func namedInText(text string) (found []Span) {
	for at := 0; at < len(text); at++ {
		separator := text[at]
		if separator != '=' && separator != ':' && separator != ' ' {
			continue
		}
		before := text[max(0, at-longestName):at]
		if separator != ' ' {
			before = strings.TrimRight(before, `"'\ `)
		}
		start := len(before)
		for start > 0 && isNameByte(before[start-1]) {
			start--
		}
		name := before[start:]
		if separator == ' ' && !strings.HasPrefix(name, "--") || !namesCredential(name) {
			continue
		}
		// In prose, as in "invalid token: expired", a colon is followed by a plain word that is no value.
		prose := separator == ':' && strings.HasSuffix(text[:at], name)
		value, quoted := valueAt(text, at+1, strings.HasSuffix(strings.ToLower(name), "cookie"))
		if secret := text[value.Start:value.End]; secret != "" && !refers(secret) && (separator != ' ' || secret[0] != '-') &&
			(!prose || isPassword(name) || !punctuation().MatchString(secret) && (quoted || !plainWord().MatchString(secret))) {
			found, at = append(found, value), value.End-1
		}
	}
	return found
}

var (
	plainWord   = pattern(`^[A-Z]?[a-z]{1,15}[.:!)]*$`)
	punctuation = pattern(`^\W+$`)
)

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// namesCredential is stricter than isCredential: in a server's data, a bare "key" or "signature" is seldom a secret, and
// a page's token or a count of tokens is none.
func namesCredential(name string) bool {
	lower := strings.ToLower(name)
	for _, cue := range nameCues {
		if strings.Contains(lower, cue) {
			words := spelled(name)
			return isCredential(name) && !aboutVariable().MatchString(words) && !notSecret().MatchString(words) &&
				(strongName().MatchString(words) || secretInData().MatchString(words))
		}
	}
	return false
}

var (
	secretInData = pattern(`(?:access|private|signing|encryption|license|master|account|subscription) key$|(?:^| )(?:pass|pat|credentials?)$| pwd$`)
	notSecret    = pattern(`(?:page|progress|next|continuation|cursor|unexpected) token`)
)

func isPassword(name string) bool { return strings.Contains(strings.ToLower(name), "passw") }

// valueAt returns the value that starts at an offset, less its quotes and a scheme such as "Bearer".
func valueAt(text string, start int, wholeLine bool) (value Span, quoted bool) {
	if text[start-1] != '=' || strings.HasSuffix(text[:start-1], " ") {
		start = len(text) - len(strings.TrimLeft(text[start:], " "))
	}
	rest, ends := text[start:], " \t\r\n&;,\"'"
	if wholeLine {
		ends = "\r\n\""
	}
	mark := ""
	for _, candidate := range []string{`"`, `'`, `\"`} {
		if strings.HasPrefix(rest, candidate) {
			mark, rest = candidate, rest[len(candidate):]
		}
	}
	if mark == "" && strings.IndexAny(rest, "{[") == 0 {
		return Span{start, start}, false
	}
	rest = withoutScheme(rest)
	start = len(text) - len(rest)
	length := 0
	for ; length < len(rest) && rest[length] != '\n'; length++ {
		if mark == "" && strings.IndexByte(ends, rest[length]) >= 0 || mark != "" && strings.HasPrefix(rest[length:], mark) {
			break
		} else if mark == `"` && rest[length] == '\\' && length+1 < len(rest) {
			length++
		}
	}
	if keyword().MatchString(strings.TrimRight(rest[:length], "}]")) {
		length = 0
	}
	return Span{start, start + length}, mark != ""
}
