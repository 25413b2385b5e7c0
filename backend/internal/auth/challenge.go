package auth

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// challenge is what a server has said when it refused requests. The next login starts from it.
type challenge struct {
	metadataURL string
	scopes      []string // named with the last 401
	wanted      []string // named with any 403 since the last login
}

// bearerParams returns the parameters of a response's Bearer challenge. A malformed one is as good as none.
func bearerParams(response *http.Response) map[string]string {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, offered := range challenges {
		if offered.Scheme == "bearer" {
			return offered.Params
		}
	}
	return nil
}

// Challenges reports whether a response asks for a token, or for one with wider scopes.
func Challenges(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized ||
		response.StatusCode == http.StatusForbidden && bearerParams(response)["error"] == "insufficient_scope"
}

// BlamesToken reports whether a response that Challenges says outright that the token is at fault.
func BlamesToken(response *http.Response) bool { return bearerParams(response)["error"] != "" }

func (a *account) challenge() challenge {
	if last := a.refusal.Load(); last != nil {
		return *last
	}
	return challenge{}
}

func (a *account) noteRefusal(response *http.Response) {
	params := bearerParams(response)
	for {
		last := a.refusal.Load()
		next := a.challenge()
		next.metadataURL = cmp.Or(params["resource_metadata"], next.metadataURL)
		if scopes := strings.Fields(params["scope"]); response.StatusCode == http.StatusForbidden {
			next.wanted = union(next.wanted, scopes)
		} else {
			next.scopes = scopes
		}
		if a.refusal.CompareAndSwap(last, &next) {
			return
		}
	}
}

// union keeps the order of first mention.
func union(lists ...[]string) []string {
	var all []string
	for _, scope := range slices.Concat(lists...) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
