package config

import (
	"cmp"
	"maps"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/platform/version"
)

// transportRemote is a "type" that leaves the choice between HTTP and SSE open.
const transportRemote = "remote"

var transports = map[string]string{
	"stdio": TransportStdio, "local": TransportStdio, "remote": transportRemote, "sse": TransportSSE,
	"http": TransportHTTP, "https": TransportHTTP, "streamable": TransportHTTP, "streamablehttp": TransportHTTP,
	"httpstream": TransportHTTP, "httpstreamable": TransportHTTP,
}

// plainSpelling drops what people vary in a word: case, spaces, hyphens and underscores.
func plainSpelling(word string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("-_ ", r) }), ""))
}

func (p *parser) readEntry(name string, at, value hujson.Value) *Entry {
	entry := &Entry{
		Name: name, Source: p.file.Source, File: p.file.Path, Line: p.lineOf(at), Dialect: p.file.Dialect,
		JSON: jsonedit.Compact(value), Enabled: true, Scope: ScopeProject, Transport: TransportStdio, Limit: DefaultLimit,
		secretFile: p.file.SecretFile(), target: &cached[string]{}, digest: &cached[string]{}, literals: &cached[[]string]{},
	}
	r := fields{p, entry, value}
	if strings.TrimSpace(name) == "" || redact.Visible(name) != name || strings.ContainsAny(name, "\n\t") {
		r.fail(at, "config.bad-name", "name", strconv.Quote(name))
	}
	if value.Value.Kind() != '{' {
		r.fail(value, "config.server-not-an-object")
		return entry
	}
	r.refuseRepeats()
	r.warnOfUnknownKeys()
	r.readSwitch()
	r.readTarget()
	r.readTimeout()
	r.readPooling()
	r.readProtocol()
	if entry.Dialect == Mogick && entry.Scope == ScopeProject {
		entry.Startup = cmp.Or(entry.Startup, StartupEager)
	}
	return entry
}

func (r fields) readProtocol() {
	protocol := r.get("protocol")
	if r.entry.protocol = r.text(protocol); r.entry.protocol != "" && !slices.Contains(version.MCPRevisions, r.entry.protocol) {
		r.fail(protocol.Value, "config.bad-protocol", "revisions", version.MCPRevisions)
	}
	r.entry.roots = r.flag(r.get("roots"))
}

func (r fields) readSwitch() {
	enabled, disabled := r.flag(r.get("enabled")), r.flag(r.get("disabled"))
	if enabled != nil {
		r.entry.Enabled = *enabled
	} else if r.entry.Dialect == Mogick && r.entry.Err == nil {
		r.entry.Enabled = false
	}
	if disabled != nil && *disabled {
		r.entry.Enabled = false
	}
}

func (r fields) readTarget() {
	e := r.entry
	r.readCommand()
	address := r.get(urlKeys...)
	e.URL = strings.TrimSpace(r.text(address))
	transport := r.readTransport()
	switch {
	case e.Command == "" && e.URL == "":
		r.readStub()
	case transport == "" && e.Command != "" && e.URL != "":
		r.fail(address.Value, "config.command-and-url", "key", address.key)
	case transport == TransportStdio || transport == "" && e.URL == "":
		if e.URL = ""; e.Command == "" {
			r.fail(r.object, "config.no-command")
		}
	case e.URL == "":
		r.fail(r.object, "config.no-url")
	default:
		e.Command, e.Args = "", nil
		if e.Transport = transport; transport == "" || transport == transportRemote {
			e.Transport, e.tryBoth = TransportHTTP, e.Dialect == Common && address.key != "httpUrl"
		}
		r.readRemote(address)
	}
}

func (r fields) readStub() {
	switched := r.get("enabled").present() || r.get("disabled").present()
	r.entry.Stub = r.entry.Err == nil && switched && (!r.entry.Enabled || len(jsonedit.Members(r.object)) == 1)
	if !r.entry.Stub {
		r.fail(r.object, "config.no-target")
	}
}

func (r fields) readCommand() {
	e := r.entry
	command := r.get("command")
	if !command.present() || command.Value.Value.Kind() != '[' {
		e.Command = strings.TrimSpace(r.text(command))
	} else if words := r.texts(command); len(words) > 0 {
		e.Command, e.Args = strings.TrimSpace(words[0]), words[1:]
	}
	// Cursor takes "npx -y server" for a command. Only after a launcher's bare name is a space surely no part of a path.
	if words := strings.Fields(e.Command); len(words) > 1 && IsLauncher(words[0]) && !strings.ContainsAny(words[0], `/\`) {
		if strings.ContainsAny(e.Command, `"';&|<>`) || strings.Contains(e.Command, ":-") {
			r.fail(command.Value, "config.command-line", "program", words[0])
		}
		e.Command, e.Args = words[0], append(words[1:], e.Args...)
	}
	e.Args = append(e.Args, r.texts(r.get("args"))...)
	e.env = r.table(r.get("env"), func(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") })
	e.cwd, e.envFile = r.text(r.get("cwd")), r.text(r.get("envFile"))
}

// readTransport returns what "type" and "transport" come to, or nothing.
func (r fields) readTransport() string {
	chosen := ""
	for _, key := range []string{"type", "transport"} {
		f := r.get(key)
		word := plainSpelling(r.text(f))
		transport, known := transports[word]
		switch {
		case word == "":
		case !known:
			r.fail(f.Value, "config.bad-transport", "key", key)
		case chosen == "" || chosen == transportRemote && transport != TransportStdio:
			chosen = transport
		case transport != chosen && (transport != transportRemote || chosen == TransportStdio):
			r.fail(f.Value, "config.keys-disagree", "one", "type", "other", "transport")
		}
	}
	return chosen
}

func validHeader(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

func (r fields) readRemote(address field) {
	e := r.entry
	if !e.HasVariables(e.URL) && !validURL(e.URL) {
		r.fail(address.Value, "config.bad-url", "key", address.key)
	}
	headers := r.get("headers")
	e.headers = r.table(headers, validHeader)
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(e.headers)) {
		if name = textproto.CanonicalMIMEHeaderKey(name); seen[name] {
			r.fail(headers.Value, "config.header-twice", "name", name)
		}
		seen[name] = true
	}
	if auth := r.get("auth"); auth.present() {
		r.object = auth.Value
		r.readAuth()
	}
}

func (r fields) readAuth() {
	bearer := r.get("bearer")
	switch {
	case plainSpelling(r.text(r.get("type"))) == "oauth":
		r.readOAuth()
	case bearer.present():
		header := cmp.Or(r.text(r.get("header")), "Authorization")
		if !validHeader(header) {
			r.fail(r.object, "config.bad-auth-header")
		}
		maps.DeleteFunc(r.entry.headers, func(name, _ string) bool { return strings.EqualFold(name, header) })
		r.entry.headers[header], r.entry.bearerHeader = r.text(bearer), header
	default:
		r.fail(r.object, "config.bad-auth")
	}
}

func (r fields) readOAuth() {
	oauth := &OAuth{
		Provider: r.text(r.get("provider")), ClientID: r.text(r.get("client_id", "clientId")),
		ClientSecretEnv: r.text(r.get("client_secret_env")), Issuer: r.text(r.get("issuer")),
		Resource: r.text(r.get("resource")), Host: r.text(r.get("host")),
		CallbackURL: r.text(r.get("callback_url")), PrivateKeyEnv: r.text(r.get("private_key_env")),
		AssumePKCE: r.flagOr("assume_pkce", false), ClientCredentials: r.flagOr("client_credentials", false),
	}
	if scopes := r.get("scopes"); scopes.present() && scopes.Value.Value.Kind() == '"' {
		oauth.Scopes = strings.Fields(strings.ReplaceAll(r.text(scopes), ",", " "))
	} else {
		oauth.Scopes = r.texts(scopes)
	}
	r.entry.oauth = oauth
}

// readTimeout reads the "timeout" that other programs write. "timeout_ms" overrides it.
func (r fields) readTimeout() {
	e, timeout := r.entry, r.get("timeout_ms")
	if !timeout.present() {
		timeout = r.get("timeout")
	}
	count, _ := strconv.ParseFloat(strings.TrimSpace(r.text(timeout)), 64)
	if e.Dialect != Mogick && timeout.key == "timeout" && count > 0 && count < 1000 {
		r.warn(timeout.Value, "config.timeout-unit", "number", count)
		return
	}
	if r.readMilliseconds(timeout, &e.Timeout); e.Dialect == Mogick {
		e.StartTimeout = e.Timeout
	}
}
