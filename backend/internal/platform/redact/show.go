package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// Tags finds the masks that Tagged makes, and what is left of one that was edited.
var Tags = pattern(Hidden + `[0-9a-f]{0,6}`)

// Tagged hides a value behind a mask that tells it from other values. Without the key the tag says nothing about it.
func Tagged(key, value string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(value))
	return fmt.Sprintf("%s%x", Hidden, mac.Sum(nil)[:3])
}

// Visible writes control, bidirectional, zero-width and other unseen characters as escapes. It keeps \n and \t,
// and the one selector or joiner that completes an emoji or a letter beyond ASCII.
func Visible(text string) string {
	var out strings.Builder
	var previous rune
	for _, r := range text {
		switch {
		case !unseen(r) || completes(previous, r):
			out.WriteRune(r)
			previous = r
			continue
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		previous = 0
	}
	return out.String()
}

func completes(previous, r rune) bool {
	const asEmoji, nonJoiner, joiner = '\ufe0f', '\u200c', '\u200d'
	shown := previous > unicode.MaxASCII && !unseen(previous)
	return (r == asEmoji || r == nonJoiner || r == joiner) && shown || r == joiner && previous == asEmoji
}

func unseen(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	const ideographicSpace = '\u3000'
	return !unicode.IsPrint(r) && r != ideographicSpace ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Cut shortens a text to about most bytes. It copies what it keeps, so that a long text can be freed.
func Cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
