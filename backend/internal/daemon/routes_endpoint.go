package daemon

import (
	"context"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/daemon/mcphttp"
	"mcpool/backend/internal/mcp/gateway"
)

func (d *daemon) routeEndpoint() {
	d.endpoint = mcphttp.Open(d.dirs, d.attach, d.gatewayOptions())

	handle(d, api.GetURL, func(_ context.Context, request api.URLRequest) (url api.URL, err error) {
		grant, err := d.grant(request)
		if err == nil {
			err = d.checkGrant(grant)
		}
		if err == nil {
			url.URL, err = d.endpoint.URL(grant)
		}
		return url, err
	})
	handle(d, api.RevokeURL, func(_ context.Context, request api.URLRequest) (api.Revoked, error) {
		grant, err := d.grant(request)
		if err != nil {
			return api.Revoked{}, err
		}
		count, err := d.endpoint.Revoke(func(other mcphttp.Grant) bool { return other == grant })
		if err == nil && count == 0 {
			err = api.Fail(api.CodeNotFound, "daemon.no-such-address")
		}
		return api.Revoked{Revoked: count}, err
	})
	handle(d, api.RevokeAllURLs, func(context.Context, api.None) (api.Revoked, error) {
		count, err := d.endpoint.Revoke(func(mcphttp.Grant) bool { return true })
		return api.Revoked{Revoked: count}, err
	})
}

func (d *daemon) grant(request api.URLRequest) (mcphttp.Grant, error) {
	root, err := config.FindProject(request.Dir, d.dirs)
	return mcphttp.Grant{Project: root, Session: request.Session, Server: request.Server}, err
}

// checkGrant tells the user of a mistake now, rather than an agent later. It opens the session that a grant names.
func (d *daemon) checkGrant(grant mcphttp.Grant) (err error) {
	request := grant.Request()
	if grant.Session != "" {
		var detach func()
		if _, detach, err = d.attach(request); err == nil {
			detach()
		}
	} else if grant.Server != "" {
		_, err = d.servers.Resolve(api.ServerRef{Origin: request.Origin, Name: grant.Server})
	}
	return err
}

func (d *daemon) attach(request api.ConnectRequest) (gateway.Backend, func(), error) {
	attachment, err := d.hub.Attach(request)
	if err != nil {
		return nil, nil, d.explain(err)
	}
	return attachment, attachment.Close, nil
}
