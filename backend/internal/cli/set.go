package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
)

func setCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "set NAME [KEY=VALUE...]",
		Short: "set.command",
		Long:  "set.command-long",
		Example: `  mcpool set playwright scope=session
  mcpool set context7 acrossProjects=true
  mcpool set db agents=codex,gemini sandbox=true
  mcpool set db sandbox=`,
		Args:              takesAtLeast("NAME"),
		ValidArgsFunction: a.completeChoices,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, words []string) error {
			choices, err := parseChoices(words)
			if err != nil {
				return err
			}
			result, err := call(ctx, a, api.Set, api.SetRequest{ServerRef: server, Choices: choices})
			if err != nil {
				return err
			}
			var agents []string
			_ = json.Unmarshal(choices["agents"], &agents) // anything but a list names no agent
			for _, id := range agents {
				a.noteUnknownAgent(ctx, id)
			}
			return a.report(result, func() { a.printChoices(server.Name, result) })
		}),
	}
}

func parseChoices(words []string) (map[string]json.RawMessage, error) {
	choices := map[string]json.RawMessage{}
	for _, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found {
			return nil, misuse("set.not-a-pair", "word", word)
		} else if choices[key] != nil {
			return nil, misuse("set.key-twice", "key", key)
		}
		var typed any = value
		switch {
		case value == "":
			typed = nil
		case json.Valid([]byte(value)):
			typed = json.RawMessage(value)
		case key == "agents" && value != config.AllAgents:
			var ids []string
			if err := (nameList{&ids}).Set(value); err != nil {
				return nil, usageError{err}
			}
			typed = ids
		}
		choices[key], _ = json.Marshal(typed) // text, a list of it, or valid JSON
	}
	object, _ := json.Marshal(choices)
	if err := config.CheckChoices(object); err != nil {
		return nil, usageError{err}
	}
	return choices, nil
}

func (a *app) printChoices(name string, result api.SetResult) {
	if len(result.Choices) == 0 {
		a.out.say("set.none", "name", bold(name))
		return
	}
	a.out.say("set.chosen", "name", bold(name), "file", a.short(result.File))
	var rows [][]styled
	for _, key := range config.ChoiceKeys {
		if value := result.Choices[key]; value != nil {
			rows = append(rows, []styled{cyan(key), plain(strings.Trim(string(value), `"`))})
		}
	}
	a.out.table("  ", rows)
}

func (a *app) completeChoices(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completeServers(cmd, args, typed)
	}
	keys := slices.Clone(config.ChoiceKeys)
	for i := range keys {
		keys[i] += "="
	}
	return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
