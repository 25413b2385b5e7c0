package edit

import (
	"regexp"
	"slices"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/known"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/message"
)

// IsBrowserServer reports whether a command line runs one of the servers that drive a web browser.
func IsBrowserServer(command string, args []string) bool {
	server, found := known.Find(command, args, "")
	return found && server.Browser
}

// hints says what an entry that is being added should perhaps have instead.
func hints(entry *config.Entry) (found []message.Message) {
	for _, advice := range slices.Concat(browserAdvice(entry), bareVariables(entry)) {
		found = append(found, message.WithFix(advice, advice.Fix()))
	}
	if placeholder := regexp.MustCompile(`(?i)<[\w -]+>|\byour[-_ ][\w-]+|/path/to/[\w/.-]*`).Find(entry.Mask(entry.JSON, hide)); placeholder != nil {
		found = append(found, message.New("edit.placeholder", "placeholder", string(placeholder)))
	}
	for _, key := range entry.Ignored {
		found = append(found, message.New("edit.ignored-key", "key", key))
	}
	return found
}

func hide(string) string { return redact.Hidden }

func bareVariables(entry *config.Entry) (advice []message.Message) {
	if entry.Dialect != config.Common {
		return nil // braces would not help
	}
	var names []string
	config.Rewrite(entry.JSON, func(at config.Value) string {
		names = append(names, redact.BareVariables(at.Name, at.Text)...)
		return at.Text
	})
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		advice = append(advice, message.New("edit.bare-variable", "bare", "$"+name, "braced", "${"+name+"}"))
	}
	return advice
}

// browserAdvice says what keeps each agent from having a browser of its own.
func browserAdvice(entry *config.Entry) (advice []message.Message) {
	server, found := known.Find(entry.Command, entry.Args, entry.URL)
	if !found || !server.Browser {
		return nil
	}
	if entry.ScopeSet && entry.Scope != config.ScopeSession {
		advice = append(advice, message.New("edit.browser-shared"))
	}
	if argument := server.MissingIsolation(); argument != "" {
		advice = append(advice, message.New("edit.browser-profile", "argument", argument))
	}
	return advice
}

// Advise returns what is unwise about an entry that works.
func Advise(entry *config.Entry) []api.Finding {
	var findings []api.Finding
	warn := func(check string, problems ...message.Message) {
		for _, problem := range problems {
			findings = append(findings, api.Finding{
				Level: api.LevelWarning, Check: check, Server: entry.Name, File: entry.File, Message: problem, Fix: problem.Fix(),
			})
		}
	}
	if found, _ := credentialsOf(entry, nil); len(found) > 0 && entry.Source == config.SourceProject {
		id := "edit.credential-in-file"
		if entry.Dialect == config.Mogick {
			id = "edit.credential-in-mogick"
		}
		warn("secrets", message.New(id, "ids", idsOf(found), "id", found[0].id, "reference", "${secret:"+found[0].id+"}"))
	}
	warn("variables", bareVariables(entry)...)
	warn("browser", browserAdvice(entry)...)
	return findings
}
