package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/auth"
	"mcpool/backend/internal/platform/environ"
)

func logoutCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "logout NAME",
		Short:             "signin.logout",
		Long:              "signin.logout-long",
		Example:           "  mcpool logout github",
		Args:              takes("NAME"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, _ []string) error {
			done, err := await(ctx, a, "signin.signing-out", api.Logout, server)
			if err != nil {
				return err
			}
			return a.report(done, func() { a.out.printf("%s\n", done.Message) })
		}),
	}
}

// gitHubAuth is the "auth" of an entry for GitHub's server.
type gitHubAuth struct {
	Type            string   `json:"type"`
	Provider        string   `json:"provider"`
	Host            string   `json:"host,omitempty"`
	ClientID        string   `json:"client_id,omitempty"`
	ClientSecretEnv string   `json:"client_secret_env,omitempty"`
	Scopes          []string `json:"scopes,omitempty"`
}

func addGitHubCommand(a *app) *cobra.Command {
	wishes := gitHubAuth{Type: "oauth", Provider: "github"}
	var global bool
	cmd := &cobra.Command{
		Use:     "add-github-oauth NAME",
		Short:   "signin.github",
		Long:    "signin.github-long",
		Example: "  mcpool add-github-oauth github --global\n  mcpool add-github-oauth work --host acme.ghe.com --client-id Iv23liAbCdEf",
		Args:    takes("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			entry, err := gitHubEntry(wishes)
			if err != nil {
				return usageError{err}
			}
			origin, err := a.origin()
			if err == nil {
				_, err = a.add(cmd.Context(), api.AddRequest{Origin: origin, Name: args[0], Global: global, Entry: entry})
			}
			if err == nil && !a.json {
				a.out.say("signin.next-sign-in", "command", cyan("mcpool login "+environ.ShellQuote(args[0])))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&global, "global", "g", false, "signin.flag-global")
	flags.StringVar(&wishes.Host, "host", "", "signin.flag-host")
	flags.StringVar(&wishes.ClientID, "client-id", "", "signin.flag-github-client-id")
	flags.StringVar(&wishes.ClientSecretEnv, "client-secret-env", "", "signin.flag-client-secret-env")
	flags.StringSliceVar(&wishes.Scopes, "scopes", nil, "signin.flag-scopes")
	return cmd
}

func gitHubEntry(wishes gitHubAuth) (json.RawMessage, error) {
	address, err := auth.GitHubServer(cmp.Or(wishes.Host, "github.com"))
	if err == nil {
		err = checkSecretVariable(wishes.ClientSecretEnv)
	}
	if err != nil {
		return nil, err
	}
	wishes.ClientID = cmp.Or(wishes.ClientID, os.Getenv(auth.GitHubClientIDVariable))
	wishes.Scopes = strings.Fields(strings.Join(wishes.Scopes, " "))
	return json.Marshal(struct {
		URL  string     `json:"url"`
		Auth gitHubAuth `json:"auth"`
	}{address, wishes})
}

// checkSecretVariable catches `--client-secret-env $SECRET`, which would write the secret itself into a file.
func checkSecretVariable(name string) error {
	if _, set := os.LookupEnv(name); set || name == strings.ToUpper(name) && !strings.ContainsAny(name, "$= ") {
		return nil
	}
	return misuse("signin.name-not-value")
}

func secretCommand(a *app) *cobra.Command {
	set, remove := setSecretCommand(a), removeSecretCommand(a)
	cmd := &cobra.Command{
		Use: "secret", Short: "signin.secret",
		Example: set.Example + "\n" + remove.Example, Args: takes(),
	}
	cmd.RunE = func(*cobra.Command, []string) error {
		return misuse("cli.missing-command", "commands", []string{"set", "remove"})
	}
	cmd.AddCommand(set, remove)
	return cmd
}

func setSecretCommand(a *app) *cobra.Command {
	var name string
	set := &cobra.Command{
		Use:     "set ID",
		Short:   "signin.secret-set",
		Long:    "signin.secret-set-long",
		Example: "  mcpool secret set api-key\n  pass show search | mcpool secret set api-key --server search",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return misuse("signin.no-value-argument")
			}
			return takes("ID")(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			server := api.ServerRef{Origin: origin, Name: name}
			value, err := a.askSecret(ctx, tr("signin.value-of", "id", args[0]))
			if err != nil {
				return err
			}
			kept, err := await(ctx, a, "signin.waiting-for-keychain", api.SetSecret, api.SecretRequest{ServerRef: server, ID: args[0], Value: value})
			if err != nil {
				return err
			}
			return a.report(kept, func() { a.out.say("signin.stored", "id", bold(args[0]), "place", a.keptIn(kept)) })
		}),
	}
	serverFlag(a, set, &name, "signin.flag-set-server")
	return set
}

func removeSecretCommand(a *app) *cobra.Command {
	var name string
	remove := &cobra.Command{
		Use:     "remove ID",
		Short:   "signin.secret-remove",
		Long:    "signin.secret-remove-long",
		Example: "  mcpool secret remove api-key --server search",
		Args:    takes("ID"),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, args []string) error {
			server := api.ServerRef{Origin: origin, Name: name}
			removed, err := await(ctx, a, "signin.waiting-for-keychain", api.RemoveSecret, api.SecretRef{ServerRef: server, ID: args[0]})
			if err != nil {
				return err
			}
			return a.report(removed, func() {
				a.out.say("signin.removed", "id", bold(args[0]), "server", bold(removed.Server), "file", a.short(removed.File))
			})
		}),
	}
	serverFlag(a, remove, &name, "signin.flag-remove-server")
	return remove
}

func (a *app) keptIn(keychain api.Keychain) string {
	if keychain.File == "" {
		return tr("signin.in-keychain")
	}
	return tr("signin.in-file", "file", a.short(keychain.File))
}
