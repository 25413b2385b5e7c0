//go:build unix

// Mcpool-relay is what `mcpool connect` turns into once its session is open. A wired agent keeps one for each server, so
// their memory adds up, and merely loading mcpool takes 1.3 MiB. This program links only the relay, and runs mcpool for
// the rare work: connecting again, and watching a daemon that has gone quiet.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"mcpool/backend/internal/cli/connect/relay"
)

func main() {
	fd, err := strconv.Atoi(take(relay.SocketVariable))
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcpool-relay is a part of mcpool; run `mcpool connect`")
		os.Exit(2)
	}
	d := &daemon{first: newSocket(fd), helper: take(relay.HelperVariable), request: take(relay.RequestVariable)}
	useOneThread()
	if err := relay.Run(context.Background(), d, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "mcpool:", err)
		os.Exit(1)
	}
}

// take keeps a variable from the helper, and so from a daemon that it starts.
func take(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

type daemon struct {
	first           *socket
	helper, request string
}

func (d *daemon) Dial(ctx context.Context) (relay.Conn, error) {
	if conn := d.first; conn != nil {
		d.first = nil
		return conn, nil
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	ours, theirs := os.NewFile(uintptr(pair[0]), "helper"), os.NewFile(uintptr(pair[1]), "relay")
	defer ours.Close()
	ended := make(chan error, 1)
	go func() {
		defer theirs.Close()
		cmd := d.command(ctx, "dial")
		cmd.Stdin, cmd.Stdout = strings.NewReader(d.request), theirs
		ended <- run(cmd)
	}()
	conn := receiveSocket(pair[0])
	request, _ := io.ReadAll(ours)
	if err := <-ended; conn == nil {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	d.request = string(request)
	return conn, nil
}

func (d *daemon) Watch(ctx context.Context) error {
	cmd := d.command(ctx, "watch")
	_, _ = cmd.StdinPipe() // its end tells the helper that this process was killed
	if err := run(cmd); errors.As(err, new(refusal)) {
		return err
	}
	return nil
}

func (d *daemon) command(ctx context.Context, task string) *exec.Cmd {
	program := d.helper
	if _, err := os.Stat(program); err != nil {
		program = "mcpool" // an upgrade has moved it
	}
	return exec.CommandContext(ctx, program, relay.HelperCommand, task)
}

// refusal is a failure that the helper has explained.
type refusal string

func (r refusal) Error() string { return string(r) }

func run(cmd *exec.Cmd) error {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() == 1 {
		return refusal(strings.TrimSpace(stderr.String()))
	}
	return err
}
