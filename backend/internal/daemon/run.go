package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"github.com/gofrs/flock"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/internal/platform/ipc"
	"mcpool/backend/internal/platform/state"
	"mcpool/backend/message"
)

const (
	// lockPatience outlasts a client that only tests the lock.
	lockPatience = time.Second
	// drainLimit bounds an upgrade's wait for running calls, during which no agent can connect.
	drainLimit = 30 * time.Second
	// farewellLimit is how long clients get to read their last answers.
	farewellLimit = 2 * time.Second
	// refreshLimit bounds the wait for a token refresh. With drainLimit, it fits the minute that a client waits.
	refreshLimit = 15 * time.Second
	// removalTime lets whoever removes the state folder finish, before ending servers write to their logs in it.
	removalTime = 500 * time.Millisecond
)

// held keeps the daemon lock until the process exits, which is how clients learn that it has.
var held *flock.Flock

// Run serves until ctx is done or a client asks it to quit, and returns once no server is left.
func Run(ctx context.Context, dirs state.Dirs) error {
	environ.RecoverDesktop()
	if err := claim(ctx, dirs); err != nil {
		return err
	}
	// Requests outlive ctx: they end only after the servers, so that each call still gets its answer.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	d, err := assemble(requests, dirs)
	if err != nil {
		return err
	}
	defer d.login.Close()
	defer d.registry.Close()
	listener, err := ipc.Listen(dirs)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           d.routes,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(d.log.Handler(), slog.LevelError),
	}
	request, err := d.serve(ctx, server, listener)
	d.endServers(ctx, request)
	endRequests()
	d.farewell(requests, server)
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshLimit)
	defer cancel()
	d.auth.Close(patience)
	return err
}

// serve returns when the daemon is to end, and says how.
func (d *daemon) serve(ctx context.Context, server *http.Server, listener net.Listener) (request api.QuitRequest, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	unreachable, unwatched := stateRemoved(ctx, d.dirs)
	if unwatched != nil {
		d.log.Warn("cannot watch the state folder", "error", unwatched)
	}
	go tune(ctx)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	d.log.Info("started", "version", d.about.Version, "pid", d.about.PID)
	select {
	case <-ctx.Done():
	case request = <-d.leave:
	case err = <-failed:
	case <-unreachable:
		if socket, isFile := listener.(*net.UnixListener); isFile {
			socket.SetUnlinkOnClose(false) // the path may soon be a successor's
		}
		time.Sleep(removalTime)
		request.Upgrade = true
	}
	return request, err
}

// claim makes this process the user's one daemon.
func claim(ctx context.Context, dirs state.Dirs) error {
	if err := errors.Join(os.MkdirAll(dirs.State, 0o700), os.Chmod(dirs.State, 0o700)); err != nil {
		return message.Error("daemon.state-folder", "cause", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	held = flock.New(dirs.DaemonLock())
	if _, err := held.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return api.Fail(api.CodeConflict, "daemon.already-running")
	} else if err != nil {
		return err
	}
	ipc.WritePID(ipc.DaemonPIDFile(dirs))
	_ = os.Remove(dirs.QuitMarker())
	// Otherwise the daemon would keep the folder that it was started in from being removed or unmounted.
	return os.Chdir(dirs.User)
}

func (d *daemon) endServers(ctx context.Context, request api.QuitRequest) {
	d.log.Info("stopping", "upgrade", request.Upgrade)
	close(d.leaving)
	if request.Upgrade {
		ctx, cancel := context.WithTimeout(ctx, drainLimit)
		defer cancel()
		d.hub.Drain(ctx)
	} else if err := os.WriteFile(d.dirs.QuitMarker(), nil, 0o600); err != nil {
		d.log.Warn("connected agents may start the pool again", "error", err)
	}
	d.hub.Close()
	d.history.Close()
	close(d.ended)
}

// farewell gives cancelled requests a moment to write their last words and end their own trial servers.
func (d *daemon) farewell(requests context.Context, server *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(requests), farewellLimit)
	defer cancel()
	go func() {
		defer cancel()
		d.endpoint.Close()
		_ = server.Shutdown(ctx)
		d.connections.Wait()
	}()
	<-ctx.Done()
}

func (d *daemon) routeDaemon() {
	handle(d, api.Hello, func(context.Context, api.None) (api.Daemon, error) { return d.about, nil })
	handle(d, api.Quit, func(_ context.Context, request api.QuitRequest) (api.None, error) {
		select {
		case d.leave <- request:
		default:
		}
		<-d.ended
		return api.None{}, nil
	})
	d.routes.HandleFunc("/debug/pprof/", pprof.Index)
	d.routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	d.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, api.Fail(api.CodeNotFound, "daemon.no-route", "version", d.about.Version, "method", r.Method, "path", r.URL.Path))
	})
}
