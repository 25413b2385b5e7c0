// Package tray shows the pool in the system tray. It is a process of its own, a plain client of the daemon, and ends
// with that daemon; the next one starts another.
package tray

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"mcpool/backend/api"
	"mcpool/backend/client"
	"mcpool/backend/message"
)

const (
	retry = 50 * time.Millisecond
	// handover is how long a new tray waits for that of the last daemon to leave.
	handover = 2 * time.Second
	// daemonStart is how long Launch waits for a daemon that is starting.
	daemonStart = time.Minute
)

// Launch starts the tray's process once the daemon answers, unless there is no desktop or MCPOOL_NO_TRAY is set.
// A second tray leaves by itself.
func Launch() {
	if os.Getenv("MCPOOL_NO_TRAY") != "" {
		return
	}
	if err := launch(); err != nil {
		slog.Warn("cannot start the tray", "error", err)
	}
}

func launch() error {
	c, err := client.New()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), daemonStart)
	defer cancel()
	for !c.Ready(ctx) && ctx.Err() == nil {
		time.Sleep(retry)
	}
	// Asked only now, since a daemon recovers a stripped display as it starts.
	if ctx.Err() != nil || !client.HasDesktop() {
		return ctx.Err()
	}
	if runtime.GOOS == "darwin" {
		return startDesktop(c, "--tray") // the menu bar takes cgo, which only the window has
	}
	program, err := client.Executable()
	if err != nil {
		return err
	}
	return c.Detach(program, "tray")
}

func startDesktop(c *client.Client, args ...string) error {
	program, err := client.Executable()
	if err != nil {
		return err
	}
	name := "mcpool-desktop"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return c.Detach(filepath.Join(filepath.Dir(program), name), args...)
}

// Run shows the tray until the daemon or ctx ends. It must be called on the main goroutine.
// It returns at once where the user has a tray already.
func Run(ctx context.Context, c *client.Client) error {
	if _, err := client.Call(ctx, c, api.Hello, api.None{}); err != nil {
		return err
	}
	lock := flock.New(c.StatePath("tray.lock"))
	defer lock.Close()
	waiting, cancel := context.WithTimeout(ctx, handover)
	defer cancel()
	if locked, err := lock.TryLockContext(waiting, retry); !locked {
		if waiting.Err() != nil {
			return nil
		}
		return err
	}

	ctx, end := context.WithCancel(ctx)
	defer end()
	t := &tray{client: c}
	var err error
	if t.notifier, err = newNotifier(t.open, end); err != nil {
		return message.Error("tray.no-desktop", "cause", err)
	}
	err = showTray(func(show func(view)) error { return t.follow(ctx, show) }, func(chosen entry) { t.perform(ctx, chosen) })
	if client.Gone(err) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

type tray struct {
	client   *client.Client
	notifier *notifier
}

func (t *tray) perform(ctx context.Context, chosen entry) {
	var err error
	switch c := t.client.In(t.language()); chosen.command {
	case openWindow:
		t.open(chosen.project)
	case reload:
		_, err = client.Call(ctx, c, api.Reload, api.Origin{})
	case answer:
		_, err = client.Call(ctx, c, api.AnswerApproval, chosen.reply)
	case quit:
		_, err = client.Call(ctx, c, api.Quit, api.QuitRequest{})
	}
	t.report(err)
}

func (t *tray) open(project string) {
	if project == "" {
		t.report(startDesktop(t.client))
		return
	}
	t.report(startDesktop(t.client, project))
}

func (t *tray) report(err error) {
	if err != nil && !client.Gone(err) && !errors.Is(err, context.Canceled) {
		t.notifier.send("mcpool", printable(message.Of(err).In(t.language())), "")
	}
}
