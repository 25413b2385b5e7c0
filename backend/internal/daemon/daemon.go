// Package daemon puts the pool's parts together and serves the local API.
package daemon

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"mcpool/backend/api"
	"mcpool/backend/internal/agents"
	"mcpool/backend/internal/agents/formats"
	"mcpool/backend/internal/auth"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/edit"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/daemon/mcphttp"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/keychain"
	"mcpool/backend/internal/platform/proctree"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/internal/platform/version"
	"mcpool/backend/internal/servers/control"
	"mcpool/backend/internal/servers/history"
	"mcpool/backend/internal/servers/launch"
	"mcpool/backend/internal/servers/policy"
	"mcpool/backend/internal/servers/resolve"
	"mcpool/backend/internal/servers/serverlog"
	"mcpool/backend/internal/servers/session"
	"mcpool/backend/internal/servers/status"
)

type daemon struct {
	dirs  state.Dirs
	about api.Daemon
	log   *slog.Logger

	registry *registry.Registry
	editor   *edit.Editor
	login    *environ.Login
	keychain *keychain.Store
	auth     *auth.Service
	policy   *policy.Policy
	agents   *agents.Service
	history  *history.Log
	hub      *session.Hub
	status   *status.Reporter
	servers  *control.Servers

	routes   *http.ServeMux
	endpoint *mcphttp.Endpoint

	// leave takes the request that ends the daemon. From then on leaving is closed, and ended once no server is left.
	leave          chan api.QuitRequest
	leaving, ended chan struct{}
	connections    sync.WaitGroup
}

func assemble(ctx context.Context, dirs state.Dirs) (d *daemon, err error) {
	d = &daemon{
		about:    api.Daemon{Build: version.Current(), PID: os.Getpid()},
		log:      slog.New(slog.NewTextHandler(os.Stderr, nil)),
		login:    environ.ReadLogin(dirs),
		keychain: keychain.Open(dirs),
		routes:   http.NewServeMux(),
		leave:    make(chan api.QuitRequest, 1),
		leaving:  make(chan struct{}),
		ended:    make(chan struct{}),
	}
	defer func(login *environ.Login) {
		if err != nil {
			login.Close()
		}
	}(d.login)
	d.auth = auth.New(d.keychain)
	trees, err := proctree.Open(dirs)
	if err != nil {
		return nil, err
	}
	login, secrets := d.login.Changed(), d.keychain.Changed()
	// The first client has left its own project out of PATH, and that may have been a folder of the system's.
	_ = os.Setenv("PATH", environ.Get(environ.Merge(d.login.Env(), os.Environ(), nil), "PATH"))
	dirs.Config = configFolder(dirs, d.login)
	d.dirs = dirs
	d.registry = registry.Open(dirs)
	masker := d.registry.Masker()
	d.policy, d.history = policy.Open(dirs), history.Open(dirs, masker)
	d.policy.AgentID = formats.IDFor
	d.editor = edit.New(dirs, d.registry, d.keychain.StageSecret)
	d.agents = agents.New(dirs, d.registry, d.editor, d.keychain)
	resolver := resolve.New(dirs, d.login, d.keychain)
	d.hub = session.New(ctx, session.Parts{
		Dirs: dirs, Registry: d.registry, Resolver: resolver, Policy: d.policy, History: d.history, Introduced: d.introduced,
		Starter: &launch.Starter{
			Version: d.about.Version, Resolver: resolver, Trees: trees, Auth: d.auth, Masker: masker,
			Logs: serverlog.NewStore(dirs.StatePath("logs", "v1"), masker),
		},
	})
	d.status = status.New(d.hub)
	d.status.MoreNeeds = func() []api.Need { return d.agents.Needs(ctx, d.login.Env) }
	d.servers = control.New(d.hub, d.status)
	go follow(ctx, login, d.login.Changed, d.refreshAndRetry)
	go follow(ctx, secrets, d.keychain.Changed, d.refreshAndRetry)

	d.routeDaemon()
	d.routeProjects()
	d.routeServers()
	d.routeSessions()
	d.routeHistory()
	d.routeApprovals()
	d.routeConfig()
	d.routeInstall()
	d.routeSignIn()
	d.routeAgents()
	d.routeTools()
	d.routeDoctor()
	d.routeEndpoint()
	return d, nil
}

// configFolder honours a JEIKCODE_HOME that only the user's shell has, since the first client may be a desktop icon or an
// agent that passes on few variables.
func configFolder(dirs state.Dirs, login *environ.Login) string {
	if os.Getenv("JEIKCODE_HOME") == "" {
		if folder := environ.Get(login.Env(), "JEIKCODE_HOME"); filepath.IsAbs(folder) {
			return filepath.Clean(folder)
		}
	}
	return dirs.Config
}

// follow applies each change of one source, and misses none that comes meanwhile.
func follow(ctx context.Context, changed <-chan struct{}, next func() <-chan struct{}, apply func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			changed = next()
			apply()
		}
	}
}

// refreshAndRetry follows a late login environment or an unlocked keychain, either of which may be what a server lacked.
func (d *daemon) refreshAndRetry() {
	d.hub.Refresh()
	d.hub.Retry(anyLaunch)
}

func anyLaunch(*config.Launch) bool { return true }

func (d *daemon) gatewayOptions() gateway.Options {
	return gateway.Options{Version: d.about.Version, Log: d.log}
}
