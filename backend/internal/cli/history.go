package cli

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// shownCalls is how many calls the table has unless --limit says otherwise.
const shownCalls = 50

// historyLine is what was typed after "history".
type historyLine struct {
	query                      api.HistoryQuery
	since, slowerThan, outcome string
	here, full, csv            bool
}

func historyCommand(a *app) *cobra.Command {
	var line historyLine
	cmd := &cobra.Command{
		Use:   "history [WORDS]",
		Short: "history.command",
		Long:  "history.command-long",
		Example: `  mcpool history --since yesterday src/app.ts
  mcpool history --agent codex --failed
  mcpool history --server db --slower-than 1s --full
  mcpool history --csv > calls.csv`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, words []string) error {
			if !cmd.Flags().Changed("limit") && !a.json && !line.csv {
				line.query.Limit = shownCalls
			}
			line.query.Words = words
			if err := a.completeQuery(&line); err != nil {
				return err
			}
			return a.printHistory(cmd.Context(), line)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	agentFlag(a, cmd, &line.query.Agent, "history.flag-agent")
	serverFlag(a, cmd, &line.query.Server, "history.flag-server")
	flags.StringVar(&line.query.Session, "session", "", "history.flag-session")
	flags.BoolVar(&line.here, "here", false, "history.flag-here")
	flags.StringVar(&line.since, "since", "", "history.flag-since")
	flags.BoolVar(&line.query.Failed, "failed", false, "history.flag-failed")
	choiceFlag(cmd, &line.outcome, "outcome", "history.flag-outcome", outcomes()...)
	flags.StringVar(&line.slowerThan, "slower-than", "", "history.flag-slower-than")
	flags.Var(number{&line.query.Limit, 0, 1e9}, "limit", "history.flag-limit")
	flags.BoolVar(&line.full, "full", false, "history.flag-full")
	flags.BoolVar(&line.csv, "csv", false, "history.flag-csv")
	_ = flags.SetAnnotation("csv", excludes, []string{"full", "json"})
	cmd.AddCommand(usageCommand(a), historyOnCommand(a), historyOffCommand(a), clearHistoryCommand(a))
	return cmd
}

func outcomes() (words []string) {
	for _, outcome := range []api.Outcome{
		api.OutcomeOK, api.OutcomeError, api.OutcomeFailed, api.OutcomeRefused, api.OutcomeDenied,
		api.OutcomeCancelled, api.OutcomeTimedOut, api.OutcomeInterrupted, api.OutcomeRunning,
	} {
		words = append(words, string(outcome))
	}
	return words
}

// completeQuery fills in the filters that need reading.
func (a *app) completeQuery(line *historyLine) error {
	line.query.Outcome = api.Outcome(line.outcome)
	if line.since != "" {
		since, err := parseSince(line.since, time.Now())
		if err != nil {
			return usageError{err}
		}
		line.query.Since = since.UnixMilli()
	}
	if line.slowerThan != "" {
		least, err := time.ParseDuration(line.slowerThan)
		if err != nil || least < 0 {
			return misuse("history.bad-duration", "value", line.slowerThan)
		}
		line.query.SlowerThanMs = float64(least) / float64(time.Millisecond)
	}
	if !line.here {
		return nil
	}
	origin, err := a.origin()
	if err == nil {
		line.query.Project, err = config.FindProject(origin.Dir, a.dirs)
	}
	if err == nil && line.query.Project == "" {
		return message.Error("history.no-project")
	}
	return err
}

// parseSince takes a time ago, a date or a time, in the zone of now.
func parseSince(value string, now time.Time) (time.Time, error) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if days, named := map[string]int{"today": 0, "yesterday": 1}[value]; named {
		return midnight.AddDate(0, 0, -days), nil
	}
	if match := regexp.MustCompile(`^(\d{1,4})([dw])$`).FindStringSubmatch(value); match != nil {
		count, _ := strconv.Atoi(match[1])
		return now.AddDate(0, 0, -count*map[string]int{"d": 1, "w": 7}[match[2]]), nil
	}
	if ago, err := time.ParseDuration(value); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, strings.Replace(value, " ", "T", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, message.Error("history.bad-since", "value", value)
}

func usageCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "usage",
		Short: "history.usage",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd.Context(), a, api.GetUsage, api.None{}, a.printUsage)
		},
	}
}

func historyOnCommand(a *app) *cobra.Command {
	var results bool
	cmd := &cobra.Command{
		Use:   "on",
		Short: "history.on",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if results {
				return a.setHistory(cmd.Context(), api.HistoryResults, "history.now-with-results")
			}
			return a.setHistory(cmd.Context(), api.HistoryCalls, "history.now-on")
		},
	}
	cmd.Flags().BoolVar(&results, "results", false, "history.flag-results")
	return cmd
}

func historyOffCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "off",
		Short: "history.off",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.setHistory(cmd.Context(), api.HistoryOff, "history.is-off")
		},
	}
}

func (a *app) setHistory(ctx context.Context, mode api.HistoryMode, done string) error {
	request := api.SetHistoryRequest{Mode: mode}
	if _, err := call(ctx, a, api.SetHistory, request); err != nil {
		return err
	}
	return a.report(request, func() { a.out.say(done) })
}

func clearHistoryCommand(a *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "clear",
		Short: "history.clear",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.approve(cmd.Context(), tr("history.clear-question"), yes); err != nil {
				return err
			}
			return show(cmd.Context(), a, api.ClearHistory, api.None{}, func(api.None) { a.out.say("history.cleared") })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "tool.flag-yes")
	return cmd
}
