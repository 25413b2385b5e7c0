package edit

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/message"
)

func unreadable(reason message.Message) error {
	return api.Fail(api.CodeInvalid, "edit.bad-snippet", "reason", reason)
}

// ParseSnippet reads what a README gives for installing a server: JSON, a command line or a URL.
func ParseSnippet(request api.SnippetRequest) ([]api.Draft, error) {
	if len(request.Text) > config.MaxFileSize {
		return nil, unreadable(message.New("edit.snippet-too-long"))
	}
	text := strings.TrimSpace(strings.NewReplacer("\ufeff", "", "\u00a0", " ", "\r\n", "\n").Replace(request.Text))
	if _, fenced, ok := strings.Cut(text, "```"); ok {
		_, fenced, _ = strings.Cut(fenced, "\n")
		fenced, _, _ = strings.Cut(fenced, "```")
		text = strings.TrimSpace(fenced)
	}
	if regexp.MustCompile(`^(?://.*\s+)*"[^"\n]*"\s*:`).MatchString(text) {
		text = "{" + text + "\n}"
	}
	switch {
	case text == "":
		return nil, unreadable(message.New("edit.snippet-empty"))
	case text[0] == '{' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*"):
		return draftsFromJSON("", text)
	case isURL(text) && !strings.ContainsAny(text, " \n"):
		return []api.Draft{draftOf("", config.Encode(config.Definition{URL: text}))}, nil
	}
	return draftsFromCommand(text)
}

func isURL(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

func draftsFromJSON(name, text string) ([]api.Draft, error) {
	root, err := jsonedit.Parse([]byte(text))
	if err != nil {
		return nil, unreadable(message.Of(err))
	}
	drafts := findDrafts(name, root)
	if len(drafts) == 0 {
		return nil, unreadable(message.New("edit.snippet-no-server"))
	} else if len(drafts) > config.MaxServers {
		return nil, unreadable(message.New("edit.snippet-too-many"))
	}
	return drafts, nil
}

// findDrafts looks through any wrapper, since each agent has its own.
func findDrafts(name string, value hujson.Value) []api.Draft {
	if !config.DefinesServer(value) {
		var drafts []api.Draft
		for _, member := range jsonedit.Members(value) {
			drafts = append(drafts, findDrafts(jsonedit.Name(member), member.Value)...)
		}
		return drafts
	}
	if own := jsonedit.Member(value, "name"); own != nil && name == "" {
		_ = json.Unmarshal(jsonedit.Compact(*own), &name)
	}
	return []api.Draft{draftOf(name, config.ObjectOf(jsonedit.Compact(value)).Without("name").JSON())}
}

func draftOf(name string, text json.RawMessage) api.Draft {
	entry := config.ParseEntry("draft", text)
	draft := api.Draft{Name: cmp.Or(name, guessName(entry), "server"), Entry: entry.Common(), Hints: hints(entry)}
	if entry.Err != nil {
		draft.Hints = append(draft.Hints, message.Of(entry.Err))
	}
	return draft
}

// guessName takes the most telling word of the host or the package: "playwright" for @playwright/mcp@latest.
func guessName(entry *config.Entry) string {
	fillers := []string{"", "mcp", "server", "api", "www", "src", "dist", "build", "index", "main", "sse", "."}
	isFiller := func(word string) bool { return slices.Contains(fillers, word) }
	names := strings.Split(strings.ToLower(packageOf(entry)), "/")
	slices.Reverse(names)
	if address, err := url.Parse(entry.URL); err == nil && address.Host != "" {
		names = strings.Split(address.Hostname(), ".")
	}
	for _, name := range names {
		name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), "@")
		name, _, _ = strings.Cut(name, ":")
		words := strings.FieldsFunc(strings.TrimSuffix(name, path.Ext(name)), func(r rune) bool { return r == '-' || r == '_' })
		if words = slices.DeleteFunc(words, isFiller); len(words) > 0 && strings.Trim(name, "0123456789") != "" {
			return strings.Join(words, "-")
		}
	}
	return ""
}

// packageOf returns the first word of a command line that is neither a launcher nor an option.
func packageOf(entry *config.Entry) string {
	takeValue := []string{"-e", "--env", "--env-file", "-v", "--volume", "--mount", "--name", "--network", "--from", "--with", "--directory"}
	words := append([]string{entry.Command}, entry.Args...)
	for i, word := range words {
		if !config.IsLauncher(word) && !strings.HasPrefix(word, "-") && (i == 0 || !slices.Contains(takeValue, words[i-1])) {
			return strings.ReplaceAll(word, `\`, "/")
		}
	}
	return ""
}
