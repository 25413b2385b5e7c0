package auth

import (
	"cmp"
	"context"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpool/backend/api"
	"mcpool/backend/internal/auth/httpclient"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/message"
)

const (
	// GitHubClientIDVariable supplies the client id where an entry has none.
	GitHubClientIDVariable = "JEIKCODE_GITHUB_MCP_CLIENT_ID"
	// GitHubScopes are asked for unless an entry names others. GitHub's metadata lists every scope there is.
	GitHubScopes = "repo read:org notifications"

	gitHubHost       = "github.com"
	gitHubServerHost = "api.githubcopilot.com"
	gheServerPrefix  = "copilot-api."
	gheSuffix        = ".ghe.com"
)

// GitHubServer returns the address of the MCP server that belongs to a GitHub host: github.com, SUB.ghe.com or a URL.
func GitHubServer(host string) (string, error) {
	site, err := parseGitHubHost(host)
	switch {
	case err != nil:
		return "", err
	case site.Host == gitHubHost:
		return "https://" + gitHubServerHost + "/mcp/", nil
	case strings.HasSuffix(site.Host, gheSuffix):
		return "https://" + gheServerPrefix + site.Host + "/mcp", nil
	default:
		return httpclient.Origin(site) + "/mcp", nil
	}
}

func parseGitHubHost(host string) (*url.URL, error) {
	address := host
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	site, err := url.Parse(strings.ToLower(address))
	if err != nil || !confidential(site) {
		return nil, api.Fail(api.CodeInvalid, "signin.not-github-host", "host", host)
	}
	return site, nil
}

// hostOfServer is the inverse of GitHubServer for GitHub's own servers, and "" for any other.
func hostOfServer(server *url.URL) string {
	name := strings.ToLower(server.Hostname())
	if name == gitHubServerHost {
		return gitHubHost
	}
	if host, ok := strings.CutPrefix(name, gheServerPrefix); ok && strings.HasSuffix(host, gheSuffix) {
		return host
	}
	return ""
}

func isGitHub(entry config.OAuth, server *url.URL) bool {
	return strings.EqualFold(entry.Provider, "github") || hostOfServer(server) != ""
}

// gitHubSite returns the origin of the GitHub that the entry signs in at. A GitHub token opens all of the user's
// repositories, so it goes only to that GitHub's own server, or to one that the user runs on this machine.
func gitHubSite(entry config.OAuth, server *url.URL) (string, error) {
	host := cmp.Or(entry.Host, entry.Issuer, hostOfServer(server))
	if host == "" {
		return "", api.Fail(api.CodeInvalid, "signin.not-github-server", "host", server.Host)
	}
	site, err := parseGitHubHost(host)
	if err != nil {
		return "", err
	}
	if hostOfServer(server) != site.Host && httpclient.Origin(server) != httpclient.Origin(site) && !httpclient.IsLoopback(server) {
		return "", api.Fail(api.CodeInvalid, "signin.github-token-elsewhere", "site", site.Host, "host", server.Host)
	}
	return httpclient.Origin(site), nil
}

func (l *login) atGitHub(ctx context.Context) error {
	site, err := gitHubSite(l.entry, l.account.server)
	if err != nil {
		return err
	}
	if l.request.Method == api.LoginGH {
		return l.withGH(ctx, site)
	}
	issuer := l.gitHubIssuer(site)
	l.entry.ClientID = cmp.Or(l.entry.ClientID, environ.Get(l.env, GitHubClientIDVariable))
	own, err := l.ownClient(issuer)
	switch method := l.request.Method; {
	case err != nil:
		return err
	case method != "" && method != api.LoginBrowser && method != api.LoginDevice:
		return api.Fail(api.CodeInvalid, "signin.no-such-method", "method", method, "methods", []string{"browser", "device", "gh", "token"})
	case own.ID == "":
		if method == "" && l.before.Method == api.LoginGH && l.withGH(ctx, site) == nil {
			return nil
		}
		return l.choices(ctx, site, issuer.scopes)
	case method == api.LoginBrowser && own.Secret == "":
		return api.Fail(api.CodeInvalid, "signin.github-needs-secret")
	case method == api.LoginDevice || own.Secret == "":
		return l.onDevice(ctx, site, issuer, own)
	default:
		return l.inBrowser(ctx, issuer)
	}
}

func (l *login) gitHubIssuer(site string) issuerInfo {
	meta := &oauthex.AuthServerMeta{
		Issuer:                            site + "/login/oauth",
		AuthorizationEndpoint:             site + "/login/oauth/authorize",
		TokenEndpoint:                     site + "/login/oauth/access_token",
		TokenEndpointAuthMethodsSupported: []string{"client_secret_post"},
	}
	scopes := l.entry.Scopes
	if len(scopes) == 0 {
		scopes = strings.Fields(GitHubScopes)
	}
	return issuerInfo{AuthServerMeta: meta, resource: l.entry.Resource, scopes: l.widen(scopes, meta.Issuer)}
}

func (l *login) choices(ctx context.Context, site string, scopes []string) error {
	offered := []api.LoginMethod{api.LoginToken, api.LoginDevice}
	if _, err := ghToken(ctx, site, l.env); err == nil {
		offered = append([]api.LoginMethod{api.LoginGH}, offered...)
	}
	return &choiceNeeded{api.LoginProgress{
		Step:     api.LoginChoose,
		Message:  message.New("signin.github-needs-app"),
		Choices:  offered,
		TokenURL: site + "/settings/tokens/new?" + url.Values{"description": {"mcpool"}, "scopes": {strings.Join(scopes, ",")}}.Encode(),
		URL:      site + "/settings/applications/new",
		Steps: []message.Message{
			message.New("signin.github-step-name", "callback", defaultCallback), message.New("signin.github-step-device"), message.New("signin.github-step-copy"),
		},
	}}
}

func (l *login) withGH(ctx context.Context, site string) error {
	token, err := ghToken(ctx, site, l.env)
	if err != nil {
		return err
	}
	return l.withToken(ctx, grant{Method: api.LoginGH, AccessToken: token, Issuer: site + "/login/oauth"})
}

// ghToken asks the GitHub CLI for its token at the host of the given address.
func ghToken(ctx context.Context, address string, env []string) (string, error) {
	site, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	program, err := proctree.LookPath("gh", "", env)
	if err != nil {
		return "", api.Fail(api.CodeFailed, "signin.no-gh")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "auth", "token", "--hostname", site.Host)
	command.Env, command.WaitDelay, command.SysProcAttr = env, time.Second, proctree.Windowless()
	output, err := command.Output()
	if token := strings.TrimSpace(string(output)); err == nil && token != "" {
		return token, nil
	}
	return "", api.Fail(api.CodeFailed, "signin.gh-signed-out", "host", site.Host)
}
