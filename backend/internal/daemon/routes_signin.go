package daemon

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcpool/backend/api"
	"mcpool/backend/internal/auth"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/registry"
	"mcpool/backend/internal/platform/redact"
	"mcpool/backend/internal/servers/control"
	"mcpool/backend/message"
)

const maxSecretBytes = 64 << 10

func (d *daemon) routeSignIn() {
	stream(d, api.Login, d.signIn)
	handle(d, api.Logout, d.signOut)
	handle(d, api.SetSecret, d.setSecret)
	handle(d, api.RemoveSecret, d.removeSecret)
	handle(d, api.GetSignIn, func(ctx context.Context, ref api.ServerRef) (api.SignIn, error) {
		server, err := d.resolveAddress(ref)
		if err != nil {
			return api.SignIn{}, err
		}
		return d.auth.SignIn(ctx, server.Launch)
	})
	handle(d, api.GetKeychain, func(ctx context.Context, _ api.None) (api.Keychain, error) { return d.keychain.Info(ctx), nil })
}

func (d *daemon) signIn(ctx context.Context, request api.LoginRequest, send func(api.LoginProgress) error) error {
	server, err := d.servers.Resolve(request.ServerRef)
	if err != nil {
		return err
	} else if server.Err != nil {
		return server.Err // above all, an untrusted entry must not choose where the browser goes
	}
	before, _ := d.auth.SignIn(ctx, server.Launch)
	last, err := d.auth.Login(ctx, server.Launch, server.Env, request, send)
	if err != nil {
		return maskedRefusal(err, server.Masker)
	}
	if last.Step == api.LoginDone {
		if !before.SignedIn {
			d.hub.Restart(sharesSignIn(server.Launch)) // a server may offer more to someone whom it knows
		}
		d.hub.Retry(sharesSignIn(server.Launch))
	}
	return send(last)
}

func (d *daemon) signOut(ctx context.Context, ref api.ServerRef) (api.SignedOut, error) {
	server, err := d.resolveAddress(ref)
	if err != nil {
		return api.SignedOut{}, err
	}
	done, err := d.auth.Logout(ctx, server.Launch, server.Env)
	if done.Forgotten {
		d.hub.Restart(sharesSignIn(server.Launch))
	}
	switch {
	case done.OwnCredential:
		done.Message = message.New("signin.still-authorized", "name", ref.Name)
	case done.Forgotten:
		done.Message = message.New("signin.signed-out", "name", ref.Name)
	default:
		done.Message = message.New("signin.was-not-signed-in", "name", ref.Name)
	}
	return done, err
}

// resolveAddress is for routes that do not reach the server, and so also serve an entry that may not run.
func (d *daemon) resolveAddress(ref api.ServerRef) (control.Resolved, error) {
	server, err := d.servers.Resolve(ref)
	if err != nil || server.Err == nil {
		return server, err
	}
	if entry := server.Row.Entry; !entry.HasVariables(entry.URL) {
		server.Launch = &config.Launch{URL: entry.URL}
		return server, nil
	}
	return server, server.Err
}

func sharesSignIn(launch *config.Launch) func(*config.Launch) bool {
	return func(other *config.Launch) bool { return auth.SameServer(launch, other) }
}

func maskedRefusal(err error, masker *redact.Masker) error {
	if refused, ok := errors.AsType[*api.Error](err); ok {
		return &api.Error{Code: refused.Code, ID: refused.ID, Message: refused.Message.Map(masker.Mask), Fix: refused.Fix.Map(masker.Mask)}
	}
	return err
}

func (d *daemon) setSecret(ctx context.Context, request api.SecretRequest) (api.Keychain, error) {
	entry, err := d.secretUser(request)
	switch {
	case err != nil:
		return api.Keychain{}, err
	case request.Value == "":
		return api.Keychain{}, api.Fail(api.CodeInvalid, "signin.secret-empty")
	case len(request.Value) > maxSecretBytes || strings.ContainsRune(request.Value, 0):
		return api.Keychain{}, api.Fail(api.CodeInvalid, "signin.secret-not-text", "limit", maxSecretBytes>>10)
	}
	if err := d.keychain.SetSecret(ctx, entry.SecretFile(), entry.Name, request.ID, request.Value); err != nil {
		return api.Keychain{}, err
	}
	d.hub.Refresh()
	return d.keychain.Info(ctx), nil
}

// secretUser finds the one entry that a secret is meant for.
func (d *daemon) secretUser(request api.SecretRequest) (*config.Entry, error) {
	project, err := d.projectOf(request.Origin)
	if err != nil {
		return nil, err
	}
	var users []*config.Entry
	var names []string
	for _, row := range d.registry.Effective(project).Rows {
		entry := row.Entry
		meant := (request.Name == "" || request.Name == entry.Name) && (request.File == entry.File || request.File == "" && row.InEffect)
		if meant && slices.Contains(entry.SecretIDs(), request.ID) {
			users, names = append(users, entry), append(names, entry.Name)
		}
	}
	switch len(users) {
	case 1:
		return users[0], nil
	case 0:
		if request.Name != "" {
			return nil, api.Fail(api.CodeNotFound, "signin.secret-unused-by", "name", request.Name, "id", request.ID)
		}
		return nil, api.Fail(api.CodeNotFound, "signin.secret-unused", "id", request.ID)
	default:
		return nil, severalHave(names, request.ID)
	}
}

func severalHave(names []string, id string) error {
	return api.Fail(api.CodeInvalid, "signin.secret-ambiguous", "names", names, "id", id)
}

func (d *daemon) removeSecret(ctx context.Context, ref api.SecretRef) (api.RemovedSecret, error) {
	owner, err := d.secretOwner(ref)
	if err == nil {
		err = d.keychain.RemoveSecret(ctx, owner.File, owner.Server, ref.ID)
	}
	if err != nil {
		return api.RemovedSecret{}, err
	}
	d.hub.Refresh()
	return owner, nil
}

// secretOwner finds the one server for which a secret is stored. It need not use the secret any more, nor exist.
func (d *daemon) secretOwner(ref api.SecretRef) (api.RemovedSecret, error) {
	project, err := d.projectOf(ref.Origin)
	if err != nil {
		return api.RemovedSecret{}, err
	}
	effective := d.registry.Effective(project)
	candidates := []string{ref.Name}
	if ref.Name == "" {
		candidates = nil
		for _, row := range effective.Rows {
			candidates = append(candidates, row.Entry.Name)
		}
		slices.Sort(candidates)
	}
	var owner api.RemovedSecret
	var names []string
	for _, name := range slices.Compact(candidates) {
		if file, err := d.fileWithSecret(effective, name, ref); err != nil {
			return api.RemovedSecret{}, err
		} else if file != "" {
			owner, names = api.RemovedSecret{Server: name, File: file}, append(names, name)
		}
	}
	switch {
	case len(names) == 1:
		return owner, nil
	case len(names) > 1:
		return api.RemovedSecret{}, severalHave(names, ref.ID)
	case ref.Name == "":
		return api.RemovedSecret{}, api.Fail(api.CodeNotFound, "signin.secret-not-stored", "id", ref.ID)
	default:
		return api.RemovedSecret{}, api.Fail(api.CodeNotFound, "signin.secret-not-stored-for", "id", ref.ID, "name", ref.Name)
	}
}

// fileWithSecret tries the files from the highest down, but stops at an entry in effect that asks for the secret:
// a repeated command must not go on to take that of the namesake which it hides.
func (d *daemon) fileWithSecret(effective *registry.EffectiveConfig, name string, ref api.SecretRef) (string, error) {
	for _, place := range slices.Concat(config.ProjectPlaces(effective.Root), config.GlobalPlaces(d.dirs, d.registry.Settings())) {
		if ref.File != "" && ref.File != place.Path {
			continue
		}
		if stored, err := d.keychain.HasSecret(place.Path, name, ref.ID); stored || err != nil {
			return place.Path, err
		}
		if slices.ContainsFunc(effective.Rows, func(row registry.Row) bool {
			return row.InEffect && row.Entry.Name == name && row.Entry.File == place.Path && slices.Contains(row.Entry.SecretIDs(), ref.ID)
		}) {
			break
		}
	}
	return "", nil
}
