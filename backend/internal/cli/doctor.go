package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/daemon/doctor"
	"mcpool/backend/internal/platform/version"
	"mcpool/backend/message"
)

func doctorCommand(a *app) *cobra.Command {
	var bundle string
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "doctor.command",
		Long:    "doctor.command-long",
		Example: "  mcpool doctor\n  mcpool doctor --json\n  mcpool doctor --bundle report.md",
		Args:    takes(),
		RunE: a.inProject(func(ctx context.Context, origin api.Origin, _ []string) error {
			if bundle != "" {
				return a.writeBundle(ctx, origin, bundle)
			}
			return a.doctor(ctx, origin)
		}),
	}
	cmd.Flags().StringVar(&bundle, "bundle", "", "doctor.flag-bundle")
	return cmd
}

// writeBundle succeeds whatever the findings are, since a report is wanted when something is wrong.
func (a *app) writeBundle(ctx context.Context, origin api.Origin, path string) error {
	bundle, err := await(ctx, a, "doctor.checking", api.DoctorBundle, origin)
	if errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		log, _ := os.ReadFile(a.dirs.DaemonLog())
		bundle.Findings = a.daemonFindings(err)
		bundle.Text = doctor.Bundle{Daemon: api.Daemon{Build: version.Current()}, Home: a.dirs.User, Findings: bundle.Findings, DaemonLog: string(log)}.Markdown(nil)
	}
	if path == "-" {
		return a.report(bundle, func() { a.out.block("", bundle.Text) })
	}
	if err := os.WriteFile(path, []byte(bundle.Text), 0o600); err != nil {
		return message.Error("doctor.bundle-not-written", "cause", err)
	}
	return a.report(bundle.Findings, func() {
		a.printFindings(bundle.Findings)
		a.out.say("doctor.bundle-written", "file", path)
	})
}

func (a *app) doctor(ctx context.Context, origin api.Origin) error {
	findings, err := await(ctx, a, "doctor.checking", api.Doctor, origin)
	if errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		findings = a.daemonFindings(err)
	}
	failed := slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Level == api.LevelError })
	return failIf(failed, a.report(findings, func() { a.printFindings(findings) }))
}

// daemonFindings is the report where the daemon gives none.
func (a *app) daemonFindings(err error) []api.Finding {
	cause, fix := causeAndFix(err)
	if fix == "" {
		fix = tr("doctor.read-log", "log", a.dirs.DaemonLog())
	}
	return []api.Finding{{Level: api.LevelError, Check: "daemon", Message: message.Text(cause), Fix: message.Text(fix)}}
}

var checkTitles = map[string]string{
	"daemon": "doctor.check-daemon", "files": "doctor.check-files", "trust": "doctor.check-trust", "variables": "doctor.check-variables",
	"commands": "doctor.check-commands", "handshake": "doctor.check-handshake", "sign-in": "doctor.check-sign-in",
	"keychain": "doctor.check-keychain", "secrets": "doctor.check-secrets", "browser": "doctor.check-browser", "agents": "doctor.check-agents",
}

func (a *app) printFindings(findings []api.Finding) {
	marks := map[api.Level]styled{api.LevelOK: green("  ✓ "), api.LevelWarning: yellow("  ! "), api.LevelError: red("  ✗ ")}
	tally := map[api.Level]int{}
	for i, finding := range findings {
		if title := finding.Check; i == 0 || title != findings[i-1].Check {
			if id, known := checkTitles[title]; known {
				title = tr(id)
			}
			a.out.printf("%s\n", bold(title))
		}
		text := a.short(finding.Message.String())
		if finding.Server != "" {
			text = oneLine(finding.Server) + ": " + text
		}
		a.out.labelled(marks[finding.Level], text)
		a.out.labelled(dim("    "+tr("doctor.fix")), finding.Fix.String())
		tally[finding.Level]++
	}
	verdict := green(tr("doctor.all-works"))
	if problems := tally[api.LevelError]; problems > 0 {
		verdict = red(tr("doctor.problems", "count", problems))
	}
	a.out.printf("\n")
	if warnings := tally[api.LevelWarning]; warnings > 0 {
		a.out.say("doctor.verdict-with-warnings", "verdict", verdict, "count", warnings)
	} else {
		a.out.say("doctor.verdict", "verdict", verdict)
	}
}
