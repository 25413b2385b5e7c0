package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/message"
)

type importFlags struct {
	consent
	secrets string
	undo    bool
}

func importCommand(a *app) *cobra.Command {
	var flags importFlags
	var request api.ImportRequest
	cmd := flags.forAgents(&cobra.Command{
		Use:     "import [AGENT]",
		Short:   "adopt.import",
		Long:    "adopt.import-long",
		Example: "adopt.import-examples",
		Args:    takes("[AGENT]"),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			if request.Origin, request.Agent = origin, strings.Join(args, ""); !flags.undo {
				return a.importServers(ctx, request, flags)
			} else if len(args) > 0 {
				return misuse("adopt.undo-takes-no-agent")
			}
			return a.undoImport(ctx, flags.consent)
		}),
	})
	importChoices(cmd, &request.Skip, &flags.secrets)
	cmd.Flags().BoolVar(&request.ProjectFiles, "project-files", false, "adopt.flag-import-project-files")
	cmd.Flags().BoolVar(&request.IsolateBrowsers, "isolate-browsers", false, "adopt.flag-isolate-browsers")
	cmd.Flags().Bool("share-browsers", false, "adopt.flag-share-browsers")
	cmd.Flags().BoolVar(&flags.undo, "undo", false, "adopt.flag-undo")
	exclusive(cmd, "share-browsers", "isolate-browsers")
	return cmd
}

func importChoices(cmd *cobra.Command, skip *[]string, secrets *string) {
	cmd.Flags().Var(nameList{skip}, "skip", "adopt.flag-skip")
	choiceFlag(cmd, secrets, "secrets", "adopt.flag-secrets", string(api.SecretsToKeychain), string(api.SecretsLiteral))
}

func (a *app) importServers(ctx context.Context, request api.ImportRequest, flags importFlags) error {
	request.DryRun, request.Secrets = true, cmp.Or(api.SecretPolicy(flags.secrets), api.SecretsToKeychain)
	plan, err := call(ctx, a, api.Import, request)
	if err != nil {
		return err
	} else if !a.json {
		a.printServers(plan.Servers, request.Secrets)
		a.printProblems(plan.Problems)
	}
	added := len(withAction(plan.Servers, api.ImportAdd))
	if !flags.dryRun && added > 0 {
		if err := a.approve(ctx, tr("adopt.ask-import", "count", added), flags.yes); err != nil {
			return err
		}
		request.Confirmation = api.Confirmation{Digest: plan.Digest}
		if plan, err = await(ctx, a, "adopt.working", api.Import, request); err != nil {
			return err
		}
	}
	return failIf(len(plan.Problems) > 0, a.report(plan, func() {
		switch {
		case added == 0:
			a.out.say("adopt.nothing-to-import")
		case flags.dryRun:
			a.out.say("adopt.dry-run")
		default:
			a.out.say("adopt.imported", "mark", green("✓"), "count", added)
		}
	}))
}

func (a *app) undoImport(ctx context.Context, c consent) error {
	plan, err := call(ctx, a, api.UndoImport, api.UndoImportRequest{Confirmation: api.Confirmation{DryRun: true}})
	if err != nil {
		return err
	} else if !a.json {
		a.printServers(plan.Servers, "")
	}
	removed := len(withAction(plan.Servers, api.ImportRemove))
	if c.dryRun {
		return a.report(plan, func() { a.out.say("adopt.dry-run") })
	}
	if err := a.approve(ctx, tr("adopt.ask-remove", "count", removed), c.yes); err != nil {
		return err
	}
	request := api.UndoImportRequest{Confirmation: api.Confirmation{Digest: plan.Digest}}
	return show(ctx, a, api.UndoImport, request, func(api.ImportPlan) { a.out.say("adopt.removed", "mark", green("✓"), "count", removed) })
}

func (a *app) printServers(servers []api.ImportedServer, secrets api.SecretPolicy) {
	marks := map[api.ImportAction]styled{api.ImportAdd: green("+"), api.ImportPresent: dim("="), api.ImportSkip: yellow("!"), api.ImportRemove: red("-")}
	previous := ""
	for _, server := range servers {
		heading := tr("adopt.for-all-projects")
		if server.Project != "" {
			heading = tr("adopt.for-project", "project", a.short(server.Project))
		}
		if server.Action == api.ImportSkip {
			heading = tr("adopt.left-alone")
		}
		if heading != previous {
			previous = heading
			a.out.printf("%s\n", bold(heading))
		}
		a.out.printf("  %s %s  %s\n", marks[server.Action], bold(server.Name), dim(strings.Join(server.Agents, ", ")))
		if server.Target != "" {
			a.out.printf("      %s\n", server.Target)
		}
		for _, note := range slices.Concat(choiceNotes(server, secrets), server.Notes) {
			a.out.printf("      %s\n", dim(a.short(note.In(language))))
		}
	}
	if len(servers) > 0 {
		a.out.printf("\n")
	}
}

// choiceNotes says what the request means for one server.
func choiceNotes(server api.ImportedServer, secrets api.SecretPolicy) []message.Message {
	switch {
	case server.Action == api.ImportPresent:
		return []message.Message{message.New("adopt.present")}
	case server.Action != api.ImportAdd || len(server.Secrets) == 0:
		return nil
	case secrets == api.SecretsToKeychain:
		return []message.Message{message.New("adopt.to-keychain", "places", server.Secrets)}
	}
	return []message.Message{message.New("adopt.stays-in-file", "places", server.Secrets)}
}

func withAction(servers []api.ImportedServer, action api.ImportAction) []api.ImportedServer {
	return slices.DeleteFunc(slices.Clone(servers), func(s api.ImportedServer) bool { return s.Action != action })
}
