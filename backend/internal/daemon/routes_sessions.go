package daemon

import (
	"context"
	"fmt"
	"net/http"

	"mcpool/backend/api"
	"mcpool/backend/internal/mcp/gateway"
	"mcpool/backend/internal/platform/rawio"
)

func (d *daemon) routeSessions() {
	accept(d, api.ConnectRoute, d.connect)
	for route, change := range map[api.Call[api.SessionRef, api.None]]func(id string) error{
		api.SelectSession: d.hub.Select,
		api.DeleteSession: d.hub.Delete,
		api.PinSession:    func(id string) error { return d.hub.Pin(id, true) },
		api.UnpinSession:  func(id string) error { return d.hub.Pin(id, false) },
	} {
		handle(d, route, func(_ context.Context, ref api.SessionRef) (api.None, error) { return api.None{}, change(ref.ID) })
	}
	stream(d, api.HostSession, d.hostSession)
	stream(d, api.HoldTurn, d.holdTurn)
}

// connect turns an HTTP connection into a session's MCP stream.
func (d *daemon) connect(w http.ResponseWriter, r *http.Request, request api.ConnectRequest) {
	d.connections.Add(1)
	defer d.connections.Done()
	if request.Join {
		d.hub.AwaitHost(r.Context(), request.Session)
	}
	attachment, err := d.hub.Attach(request)
	if err != nil {
		refuse(w, r, d.explain(err))
		return
	}
	defer attachment.Close()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	// The gateway is given the bare socket, so nothing may be left in the buffer.
	if buffered.Reader.Buffered() > 0 {
		_, _ = fmt.Fprint(conn, "HTTP/1.1 400 Wait For The Upgrade\r\nContent-Length: 0\r\n\r\n")
		return
	}
	_, err = fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n%s: %s\r\n\r\n",
		api.ConnectProtocol, api.SessionHeader, attachment.SessionID())
	if err == nil {
		err = gateway.ServeStream(r.Context(), rawio.Wrap(conn), attachment, d.gatewayOptions())
	}
	if err != nil && !d.isLeaving() {
		d.log.Warn("session ended", "session", attachment.SessionID(), "error", err)
	}
}

func (d *daemon) hostSession(ctx context.Context, request api.HostRequest, send func(api.SessionRef) error) error {
	id, deleted, end, err := d.hub.Host(request)
	if err != nil {
		return err
	}
	defer end()
	if err := send(api.SessionRef{ID: id}); err != nil {
		return err
	}
	select {
	case <-deleted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *daemon) holdTurn(ctx context.Context, ref api.SessionRef, send func(api.None) error) error {
	end, err := d.hub.BeginTurn(ref.ID)
	if err != nil {
		return err
	}
	defer end()
	if err := send(api.None{}); err != nil {
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}
