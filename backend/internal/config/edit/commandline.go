package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// commandLine is a pasted command, sorted into the parts of an entry.
type commandLine struct {
	name, transport string
	env, headers    map[string]string
	words           []string
}

func draftsFromCommand(text string) ([]api.Draft, error) {
	words, err := splitWords(text)
	if err != nil {
		return nil, err
	}
	c := commandLine{env: map[string]string{}, headers: map[string]string{}, words: words}
	for assignment := regexp.MustCompile(`^\w+=`); len(c.words) > 0 && assignment.MatchString(c.words[0]); {
		name, value, _ := strings.Cut(c.take(), "=")
		c.env[name] = value
	}
	c.unwrapInstaller()
	switch {
	case len(c.words) == 0:
		return nil, unreadable(message.New("edit.snippet-no-command"))
	case strings.HasPrefix(c.words[0], "{"):
		return draftsFromJSON(c.name, c.words[0])
	}
	return []api.Draft{draftOf(c.name, c.entry())}, nil
}

func splitWords(text string) ([]string, error) {
	text = strings.TrimPrefix(regexp.MustCompile("[\\\\`^] *\n").ReplaceAllString(text, " "), "$ ")
	// These pass the splitter in disguise: a Windows path's backslashes, and the brackets of a <placeholder>.
	const backslash, open, shut = "\ue000", "\ue001", "\ue002"
	if regexp.MustCompile(`\b[A-Za-z]:\\`).MatchString(text) {
		text = strings.ReplaceAll(text, `\`, backslash)
	}
	text = regexp.MustCompile(`<([\w-]+)>`).ReplaceAllString(text, open+"$1"+shut)
	parser := shellwords.NewParser()
	words, err := parser.Parse(text)
	if err != nil {
		return nil, unreadable(message.New("edit.snippet-open-quote"))
	} else if parser.Position >= 0 {
		return nil, unreadable(message.New("edit.snippet-script"))
	}
	reveal := strings.NewReplacer(backslash, `\`, open, "<", shut, ">")
	// The shell would have expanded these, and a config file does so only in braces.
	bare, expands := regexp.MustCompile(`\$([A-Za-z_]\w*)`), !strings.Contains(text, "'")
	for i, word := range words {
		if words[i] = reveal.Replace(word); expands {
			words[i] = bare.ReplaceAllString(words[i], "$${$1}")
		}
	}
	return words, nil
}

func (c *commandLine) take() string {
	if len(c.words) == 0 {
		return ""
	}
	word := c.words[0]
	c.words = c.words[1:]
	return word
}

// unwrapInstaller reads `AGENT mcp add [OPTIONS] NAME [--] COMMAND` and its kin, and leaves the server's own words.
func (c *commandLine) unwrapInstaller() {
	verb := slices.IndexFunc(c.words, func(word string) bool { return word == "add" || word == "add-json" || word == "--add-mcp" })
	if verb < 1 || verb > 2 || !slices.Contains([]string{"mcp", "mcpool", "code", "code-insiders"}, c.words[verb-1]) {
		return
	}
	for c.words = c.words[verb+1:]; len(c.words) > 0; {
		switch word := c.take(); {
		case word == "--":
			return
		case strings.HasPrefix(word, "-"):
			c.option(word)
		case c.name == "" && !isURL(word) && !strings.HasPrefix(word, "{"):
			c.name = word
		case isURL(word):
			// Options may follow a URL, but after a command they are the server's.
			defer func() { c.words = []string{word} }()
		default:
			c.words = append([]string{word}, c.words...)
			return
		}
	}
}

func (c *commandLine) option(word string) {
	flag, value, joined := strings.Cut(word, "=")
	if !joined && slices.Contains([]string{"-e", "--env", "-H", "--header", "-t", "--transport", "-s", "--scope", "-C"}, flag) {
		value = c.take()
	}
	switch flag {
	case "-e", "--env":
		name, value, _ := strings.Cut(value, "=")
		c.env[name] = value
	case "-H", "--header":
		name, value, _ := strings.Cut(value, ":")
		c.headers[name] = strings.TrimSpace(value)
	case "-t", "--transport":
		c.transport = value
	}
}

func (c *commandLine) entry() []byte {
	def := config.Definition{Command: c.words[0], Args: c.words[1:], Env: c.env, Headers: c.headers}
	if isURL(def.Command) {
		def.Type, def.URL, def.Command = c.transport, def.Command, ""
	}
	return config.Encode(def)
}
