package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/client"
)

// completionPatience bounds how long a press of Tab can hold up the shell.
const completionPatience = 5 * time.Second

// completeServers completes a first argument with the project's server names.
func (a *app) completeServers(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	origin, err := a.origin()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []cobra.Completion
	for _, server := range peek(cmd.Context(), a, api.List, origin).Servers {
		names = append(names, oneLine(server.Name))
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

// serverFlag adds --server, which names one of the project's servers.
func serverFlag(a *app, cmd *cobra.Command, name *string, usage string) {
	cmd.Flags().StringVar(name, "server", "", usage)
	_ = cmd.RegisterFlagCompletionFunc("server", func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.completeServers(cmd, nil, typed)
	})
}

// peek makes a request for a completion. It leaves a pool that the user has quit alone, and a failure completes nothing.
func peek[In, Out any](ctx context.Context, a *app, route api.Call[In, Out], in In) (out Out) {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	if a.client.Resume(ctx) == nil {
		out, _ = client.Call(ctx, a.client, route, in)
	}
	return out
}

// completeTools completes a server's name, then those of its cached tools.
func (a *app) completeTools(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completeServers(cmd, args, typed)
	}
	var names []cobra.Completion
	if origin, err := a.origin(); err == nil {
		ref := api.ServerRef{Origin: origin, Name: args[0]}
		for _, tool := range peek(cmd.Context(), a, api.GetCatalog, api.CatalogRequest{ServerRef: ref}).Tools {
			names = append(names, cobra.CompletionWithDesc(oneLine(tool.Name), oneLine(firstLine(tool.Description))))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSessions(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if len(args) == 0 {
		for _, session := range peek(cmd.Context(), a, api.GetStatus, api.None{}).Sessions {
			ids = append(ids, cobra.CompletionWithDesc(oneLine(session.ID), oneLine(session.Agent+" "+a.short(session.Project))))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
