package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

// printHistory prints the calls as they arrive, so that an export of any size takes little memory.
func (a *app) printHistory(ctx context.Context, line historyLine) error {
	if line.csv {
		a.client = a.client.In(message.English) // an export is the same in every locale
	}
	count := 0
	err := stream(ctx, a, api.SearchHistory, line.query, func(calls []api.Activity) (err error) {
		switch {
		case a.json:
			err = a.printCallsAsJSON(calls, count == 0)
		case line.csv:
			err = a.printCallsAsCSV(calls, count == 0)
		case line.full:
			a.printWholeCalls(ctx, calls)
		default:
			a.printCalls(calls, count == 0)
		}
		count += len(calls)
		return cmp.Or(err, a.out.failure())
	})
	switch {
	case err != nil || line.csv:
	case a.json && count == 0:
		a.out.write("[]\n")
	case a.json:
		a.out.write("]\n")
	case count == 0:
		a.out.say("history.no-calls")
		if usage, err := call(ctx, a, api.GetUsage, api.None{}); err == nil {
			a.printNotRecording(usage)
		}
	case line.query.Limit > 0 && count >= line.query.Limit:
		a.err.say("history.more", "count", line.query.Limit)
	}
	return err
}

func (a *app) printCallsAsJSON(calls []api.Activity, first bool) error {
	for i, c := range calls {
		if first && i == 0 {
			a.out.write("[")
		} else {
			a.out.write(",")
		}
		if err := a.out.jsonLine(c); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printCallsAsCSV(calls []api.Activity, first bool) error {
	var rows [][]string
	if first {
		rows = append(rows, []string{"time", "agent", "session", "project", "server", "tool", "outcome", "durationMs", "arguments", "reason"})
	}
	for _, c := range calls {
		row := []string{
			time.UnixMilli(c.Time).Format(time.RFC3339), c.Agent, c.Session, c.Project, c.Server, c.Tool, string(c.Outcome),
			strconv.FormatFloat(c.DurationMs, 'f', -1, 64), string(c.Arguments), c.Reason.String(),
		}
		for i, cell := range row {
			// A spreadsheet would run such a cell as a formula.
			if row[i] = oneLine(cell); strings.IndexAny(cell, "=+-@\t") == 0 {
				row[i] = "'" + row[i]
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(a.out.w).WriteAll(rows)
}

func (a *app) printCalls(calls []api.Activity, first bool) {
	var rows [][]styled
	if first && len(calls) > 0 {
		rows = append(rows, columns("history.columns"))
	}
	for _, c := range calls {
		detail := brief(c.Arguments)
		if !c.Reason.IsZero() {
			detail = strings.TrimSpace(detail + "  → " + c.Reason.String())
		}
		project := "-"
		if c.Project != "" {
			project = filepath.Base(c.Project)
		}
		rows = append(rows, []styled{
			dim(time.UnixMilli(c.Time).Format("01-02 15:04:05")), bold(cmp.Or(c.Agent, "-")), plain(project), plain(cmp.Or(c.Server, "-")),
			cyan(c.Tool), outcomeWord(c.Outcome), plain(timeTaken(c.DurationMs)), plain(detail),
		})
	}
	a.out.table("", rows)
}

// brief puts arguments on one line. Long values come last and keep both ends, so that a file's content hides no path.
func brief(arguments json.RawMessage) string {
	const end = 30
	var short, long []string
	for key, value := range gjson.ParseBytes(arguments).ForEach {
		if text := []rune(value.String()); len(text) > 2*end+1 {
			long = append(long, key.String()+"="+string(text[:end])+"…"+string(text[len(text)-end:]))
		} else {
			short = append(short, key.String()+"="+string(text))
		}
	}
	return strings.Join(append(short, long...), " ")
}

func (a *app) printWholeCalls(ctx context.Context, calls []api.Activity) {
	for _, c := range calls {
		a.out.printf("%s  %s  %s %s  %s  %s\n", dim(time.UnixMilli(c.Time).Format(time.DateTime)), bold(cmp.Or(c.Agent, "-")),
			c.Server, cyan(c.Tool), outcomeWord(c.Outcome), timeTaken(c.DurationMs))
		a.out.say("history.place", "session", c.Session, "project", cmp.Or(a.short(c.Project), "~"))
		a.out.block("  ", c.Reason.String())
		payload := api.Payload{Request: c.Arguments}
		if c.HasPayload {
			if kept, err := call(ctx, a, api.GetPayload, api.PayloadRequest{Seq: c.Seq}); err == nil {
				payload = kept
			}
		}
		a.out.labelled(dim("  → "), config.Indent(payload.Request))
		a.out.labelled(dim("  ← "), config.Indent(payload.Reply))
		a.out.printf("\n")
	}
}

var outcomeWords = map[api.Outcome]string{
	api.OutcomeOK: "history.outcome-ok", api.OutcomeError: "history.outcome-error", api.OutcomeFailed: "history.outcome-failed",
	api.OutcomeRefused: "history.outcome-refused", api.OutcomeDenied: "history.outcome-denied", api.OutcomeCancelled: "history.outcome-cancelled",
	api.OutcomeTimedOut: "history.outcome-timed-out", api.OutcomeInterrupted: "history.outcome-interrupted", api.OutcomeRunning: "history.outcome-running",
}

func outcomeWord(outcome api.Outcome) styled {
	paint := red
	switch outcome { //nolint:exhaustive // the others are failures
	case api.OutcomeOK:
		paint = green
	case api.OutcomeRunning:
		paint = yellow
	}
	return paint(cmp.Or(tr(outcomeWords[outcome]), string(outcome)))
}

func timeTaken(milliseconds float64) string {
	took, unit := time.Duration(milliseconds*float64(time.Millisecond)), time.Millisecond
	if took >= time.Second {
		unit = time.Second / 10
	}
	return max(took, unit).Round(unit).String()
}

func (a *app) printUsage(usage api.Usage) {
	rows := [][]styled{columns("history.usage-columns")}
	for _, s := range usage.Servers {
		rows = append(rows, []styled{
			bold(s.Server), count(s.Calls), count(s.Errors), plain(timeTaken(s.DurationMs)), plain(time.UnixMilli(s.LastCall).Format(time.DateTime)),
		})
	}
	if len(usage.Servers) == 0 {
		a.out.say("history.no-calls")
	} else {
		a.out.table("", rows)
	}
	for _, unused := range usage.Unused {
		command := "mcpool disable " + environ.ShellQuote(unused.Server) + " -C " + environ.ShellQuote(cmp.Or(unused.Project, a.dirs.User))
		a.out.printf("\n")
		a.out.say("history.unused", "server", bold(unused.Server), "tokens", humanize.Comma(int64(unused.ContextTokens)), "command", command)
	}
	a.printNotRecording(usage)
}

func (a *app) printNotRecording(usage api.Usage) {
	if !usage.Problem.IsZero() {
		a.out.block("", usage.Problem.String())
	} else if usage.Mode == api.HistoryOff {
		a.out.say("history.is-off")
	}
}
