// Package cli is the mcpool command line: a plain client of the daemon's local API.
package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

// Main runs one command line, given without the program's name, and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	language = message.SystemLanguage()
	a := &app{out: newPrinter(os.Stdout), err: newPrinter(os.Stderr)}
	a.out.w = &output{w: os.Stdout}
	args, prefixed := cutPrefix(args)
	root := rootCommand(a, prefixed)
	if len(args) > 0 && args[0] == cobra.ShellCompRequestCmd {
		wordCompletions(root)
	}
	root.SetOut(a.out.w)
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	cmd, err := root.ExecuteContextC(ctx)
	return a.finish(cmd, err)
}

// cutPrefix drops "mcp" or "/mcp" where it stands in place of the command, as JeikCode's users type it.
func cutPrefix(args []string) (rest []string, prefixed bool) {
	end := len(args)
	for i := 0; i < end; i++ {
		switch word := args[i]; {
		case word == "mcp" || word == "/mcp":
			return slices.Concat(args[:i], args[i+1:]), true
		case word == cobra.ShellCompRequestCmd || word == cobra.ShellCompNoDescRequestCmd:
			end-- // the last word is still being typed
		case word == "-C" || word == "--directory":
			i++
		case !strings.HasPrefix(word, "-"):
			return args, false
		}
	}
	return args, false
}

func rootCommand(a *app, prefixed bool) *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // a double click in Explorer opens the window
	root := &cobra.Command{
		Use:               "mcpool",
		Long:              "cli.about",
		Example:           "cli.about-examples",
		Args:              takes(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case a.version:
				return a.printVersion()
			case prefixed:
				return a.inProject(a.list)(cmd, args)
			}
			return a.inProject(a.openWindow)(cmd, args)
		},
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return flagError(err) })
	root.Flags().BoolVarP(&a.version, "version", "v", false, "cli.flag-version")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "cli.flag-directory")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "cli.flag-json")
	_ = root.MarkPersistentFlagDirname("directory")

	addGroup(root, "cli.group-servers",
		listCommand(a), searchCommand(a), installCommand(a), updateCommand(a),
		addCommand(a), removeCommand(a), setCommand(a), setupCommand(a),
		trustCommand(a), untrustCommand(a), reloadCommand(a), doctorCommand(a))
	addGroup(root, "cli.group-server", serverCommands(a)...)
	addGroup(root, "cli.group-agents",
		adoptCommand(a), leaveCommand(a), listAgentsCommand(a),
		grantCommand(a, api.Grant, &cobra.Command{Use: "grant SERVER AGENT...", Short: "adopt.grant", Long: "adopt.grant-long", Example: "adopt.grant-examples"}),
		grantCommand(a, api.Revoke, &cobra.Command{Use: "revoke SERVER AGENT...", Short: "adopt.revoke", Long: "adopt.revoke-long", Example: "adopt.revoke-examples"}),
		importCommand(a), wireCommand(a), unwireCommand(a), connectCommand(a), urlCommand(a), acpCommand(a), relayHelperCommand(a))
	addGroup(root, "tool.group", toolCommand(a), approvalsCommand(a), approveCommand(a), denyCommand(a), historyCommand(a))
	addGroup(root, "cli.group-sign-in", loginCommand(a), logoutCommand(a), addGitHubCommand(a), secretCommand(a))
	addGroup(root, "cli.group-pool",
		launchCommand(a), statusCommand(a), sessionCommand(a), webCommand(a), sampleCommand(a), sampleServerCommand(),
		daemonCommand(a), trayCommand(a), quitCommand(a))
	root.AddCommand(schemaCommand(a), versionCommand(a), completionCommand())
	addHelp(a, root)
	walk(root, guardTexts)
	return root
}

// addGroup adds commands as one section of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
