package cli

import (
	"context"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

func loginCommand(a *app) *cobra.Command {
	var (
		request   api.LoginRequest
		withToken bool
	)
	cmd := &cobra.Command{
		Use:   "login NAME",
		Short: "signin.login",
		Long:  "signin.login-long",
		Example: `  mcpool login linear
  mcpool login github --method gh
  mcpool login github --with-token < token.txt
  mcpool login slack --client-id 123.456 --callback-url http://localhost:3118/callback`,
		Args:              takes("NAME"),
		ValidArgsFunction: a.completeServers,
		RunE: a.onServer(func(ctx context.Context, server api.ServerRef, _ []string) error {
			if err := checkSecretVariable(request.ClientSecretEnv); err != nil {
				return err
			}
			if withToken {
				request.Method = api.LoginToken
			}
			request.ServerRef = server
			return a.login(ctx, request)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Method), "method", "", "signin.flag-method")
	flags.BoolVar(&withToken, "with-token", false, "signin.flag-with-token")
	flags.BoolVar(&request.NoBrowser, "no-browser", false, "signin.flag-no-browser")
	flags.StringVar(&request.ClientID, "client-id", "", "signin.flag-client-id")
	flags.StringVar(&request.ClientSecretEnv, "client-secret-env", "", "signin.flag-client-secret-env")
	flags.StringVar(&request.CallbackURL, "callback-url", "", "signin.flag-callback-url")
	flags.Var(portNumber(&request.CallbackPort), "callback-port", "signin.flag-callback-port")
	exclusive(cmd, "method", "with-token")
	return cmd
}

// login takes the user through a whole sign-in, with any questions on the way.
func (a *app) login(ctx context.Context, request api.LoginRequest) (err error) {
	if request.Method == api.LoginToken {
		if request.Token, err = a.askSecret(ctx, tr("signin.token-for", "name", request.Name)); err != nil {
			return err
		}
	}
	last, err := a.followLogin(ctx, request)
	switch {
	case err != nil:
		return err
	case last.Step == api.LoginChoose:
		if request, err = a.chooseLogin(ctx, request, last); err != nil {
			return err
		}
		return a.login(ctx, request)
	case last.Step != api.LoginDone:
		return api.Fail(api.CodeFailed, "signin.login-ended", "cause", last.Message, "name", environ.ShellQuote(request.Name))
	case a.json:
	case last.Keychain == nil:
		a.out.say("signin.signed-in", "mark", green("✓"), "name", bold(request.Name))
	default:
		a.out.say("signin.signed-in-and-kept", "mark", green("✓"), "name", bold(request.Name), "place", a.keptIn(*last.Keychain))
	}
	return nil
}

// followLogin shows each step of one attempt, and returns the last.
func (a *app) followLogin(ctx context.Context, request api.LoginRequest) (last api.LoginProgress, err error) {
	stop := func() {}
	defer func() { stop() }()
	err = stream(ctx, a, api.Login, request, func(step api.LoginProgress) error {
		last = step
		if a.json {
			return a.out.jsonLine(step)
		}
		if step.Step != api.LoginWaitingForBrowser && step.Step != api.LoginDeviceCode {
			return nil
		}
		if step.UserCode != "" {
			a.out.say("signin.your-code", "code", bold(step.UserCode))
		}
		if step.Opened {
			a.out.say("signin.continue-in-browser")
		} else {
			a.out.say("signin.open-address")
		}
		a.out.printf("\n  %s\n\n", cyan(step.URL))
		stop = a.spin("signin.waiting-for-approval")
		return nil
	})
	return last, err
}

// loginChoices gives each way its name in a menu, and the flags that take it without one.
var loginChoices = map[api.LoginMethod]struct{ label, flags string }{
	api.LoginGH:     {"signin.choice-gh", "--method gh"},
	api.LoginToken:  {"signin.choice-token", "--with-token"},
	api.LoginDevice: {"signin.choice-app", "--client-id ID"},
}

// chooseLogin returns the request for the way that the user picks.
func (a *app) chooseLogin(ctx context.Context, request api.LoginRequest, step api.LoginProgress) (_ api.LoginRequest, err error) {
	a.err.printf("%s\n", step.Message)
	if !a.interactive() || a.json {
		for _, method := range step.Choices {
			a.err.printf("\n%s: %s\n", tr(loginChoices[method].label), cyan("mcpool login "+environ.ShellQuote(request.Name)+" "+loginChoices[method].flags))
			a.explainChoice(method, step)
		}
		return request, exitFailed
	}
	var options []huh.Option[api.LoginMethod]
	for _, method := range step.Choices {
		options = append(options, huh.NewOption(tr(loginChoices[method].label), method))
	}
	if request.Method, err = choose(ctx, a, tr("signin.which-way"), options...); err != nil {
		return request, err
	}
	a.explainChoice(request.Method, step)
	if request.Method == api.LoginDevice {
		err = a.ask(ctx, huh.NewGroup(huh.NewInput().Title(tr("signin.client-id")).Validate(notEmpty).Value(&request.ClientID)))
		request.ClientID = strings.TrimSpace(request.ClientID)
	}
	return request, err
}

func (a *app) explainChoice(method api.LoginMethod, step api.LoginProgress) {
	if method == api.LoginToken {
		a.err.say("signin.create-token", "url", step.TokenURL)
	}
	if method == api.LoginDevice {
		for i, text := range append([]message.Message{message.New("signin.open", "url", step.URL)}, step.Steps...) {
			a.err.printf("  %d. %s\n", i+1, text)
		}
	}
}
