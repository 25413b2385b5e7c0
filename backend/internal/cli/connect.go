package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcpool/backend/api"
	"mcpool/backend/internal/cli/acp"
	"mcpool/backend/internal/cli/connect"
	"mcpool/backend/internal/cli/connect/relay"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/config/jsonedit"
	"mcpool/backend/message"
)

func connectCommand(a *app) *cobra.Command {
	var request api.ConnectRequest
	var hostServers string
	cmd := &cobra.Command{
		Use:   "connect",
		Short: "connect.connect",
		Long:  "connect.connect-long",
		Example: `  claude mcp add pool -- mcpool connect
  mcpool connect --agent codex --server github
  mcpool connect --session review --pin --except playwright,postgres`,
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if request.FollowRoots = a.dir == ""; request.FollowRoots {
				a.dir = offeredProject()
			}
			if request.Origin, err = a.origin(); err != nil {
				return err
			}
			if hostServers != "" {
				if request.HostServers, err = readHostServers(hostServers); err != nil {
					return message.Error("common.about", "subject", "--host-servers "+hostServers, "cause", err)
				}
			}
			if isTerminal(os.Stdin) {
				a.err.printf("%s\n", dim(tr("connect.waiting")))
			}
			return connect.Run(cmd.Context(), a.client, request)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Session, "session", "", "connect.flag-session")
	flags.StringVar(&request.Agent, "agent", "", "connect.flag-agent")
	flags.BoolVar(&request.Pin, "pin", false, "connect.flag-pin")
	serverFlag(a, cmd, &request.Server, "connect.flag-server")
	flags.Var(nameList{&request.Except}, "except", "connect.flag-except")
	flags.BoolVar(&request.Search, "search", false, "connect.flag-search")
	flags.StringVar(&hostServers, "host-servers", "", "connect.flag-host-servers")
	flags.BoolVar(&request.Join, "join", false, "connect.flag-join")
	_ = flags.MarkHidden("join")
	exclusive(cmd, "server", "except")
	return cmd
}

// relayHelperCommand does for mcpool-relay what that program is too small to do.
func relayHelperCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    relay.HelperCommand + " TASK",
		Short:  "connect.relay-helper",
		Hidden: true,
		Args:   takes("TASK"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := connect.Help(cmd.Context(), a.client, args[0]); err != nil {
				fmt.Fprintln(os.Stderr, err)
				return exitFailed
			}
			return nil
		},
	}
}

// offeredProject returns the folder that Claude Code or Cursor names in its servers' environment, or "".
func offeredProject() string {
	folders := os.Getenv("WORKSPACE_FOLDER_PATHS")
	first, _, _ := strings.Cut(folders, ",")
	for _, dir := range []string{os.Getenv("CLAUDE_PROJECT_DIR"), folders, first} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

// readHostServers also reads a pipe, by which a host keeps its servers' secrets off the disk.
func readHostServers(path string) (json.RawMessage, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), config.MaxFileSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > config.MaxFileSize {
		return nil, message.Error("connect.too-large", "limit", config.MaxFileSize>>20)
	}
	return jsonedit.Standard(text)
}

func urlCommand(a *app) *cobra.Command {
	var request api.URLRequest
	var revoke, all bool
	cmd := &cobra.Command{
		Use:   "url",
		Short: "connect.url",
		Long:  "connect.url-long",
		Example: `  mcpool url
  mcpool url --session review --server playwright
  mcpool url --revoke
  mcpool url --revoke --all`,
		Args: takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			request.Dir = origin.Dir
			printRevoked := func(result api.Revoked) { a.out.say("connect.revoked", "number", result.Revoked) }
			switch {
			case revoke && all:
				return show(ctx, a, api.RevokeAllURLs, api.None{}, printRevoked)
			case revoke:
				return show(ctx, a, api.RevokeURL, request, printRevoked)
			case all:
				return misuse("connect.all-needs-revoke")
			}
			return show(ctx, a, api.GetURL, request, func(address api.URL) { a.out.printf("%s\n", address.URL) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Session, "session", "", "connect.flag-url-session")
	serverFlag(a, cmd, &request.Server, "connect.flag-server")
	flags.BoolVar(&revoke, "revoke", false, "connect.flag-revoke")
	flags.BoolVar(&all, "all", false, "connect.flag-all")
	exclusive(cmd, "all", "session", "server")
	return cmd
}

func acpCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "acp -- AGENT...",
		Short:   "connect.acp",
		Long:    "connect.acp-long",
		Example: `  mcpool acp -- opencode acp`,
		Args:    takesAtLeast("AGENT"),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			err := acp.Run(ctx, acp.Options{Client: a.client, Agent: args, Origin: origin, In: os.Stdin, Out: os.Stdout, Stderr: os.Stderr})
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
				return exitStatus(exit.ExitCode())
			}
			return err
		}),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// launchCommand is what client.Launch runs, which reads a failure as JSON.
func launchCommand(a *app) *cobra.Command {
	var resume bool
	cmd := &cobra.Command{
		Use:   "launch",
		Short: "connect.launch",
		Long:  "connect.launch-long",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			start := a.start
			if resume {
				start = a.client.Resume
			}
			err := start(cmd.Context())
			if known, ok := errors.AsType[*api.Error](err); ok && a.json {
				return errors.Join(exitFailed, a.out.json(known))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&resume, "resume", false, "connect.flag-resume")
	_ = cmd.Flags().MarkHidden("resume")
	return cmd
}
