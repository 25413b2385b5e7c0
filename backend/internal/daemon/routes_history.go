package daemon

import (
	"context"
	"time"

	"mcpool/backend/api"
)

const (
	// mostWatched bounds the records that a watcher has the daemon keep in memory.
	mostWatched = 2000
	searchBatch = 200
	// historyPause keeps a watcher from taking time from the calls while many are made.
	historyPause = 200 * time.Millisecond
)

func (d *daemon) routeHistory() {
	stream(d, api.SearchHistory, d.searchHistory)
	stream(d, api.WatchHistory, d.watchHistory)
	stream(d, api.WatchActivity, d.watchActivity)
	handle(d, api.GetUsage, func(context.Context, api.None) (api.Usage, error) {
		return d.history.Usage(d.status.Status().Projects), nil
	})
	handle(d, api.ClearHistory, func(context.Context, api.None) (api.None, error) { return api.None{}, d.history.Clear() })
	handle(d, api.SetHistory, func(_ context.Context, in api.SetHistoryRequest) (api.None, error) { return d.setHistory(in.Mode) })
	handle(d, api.KeepPayloads, func(_ context.Context, in api.KeepPayloadsRequest) (api.None, error) {
		if in.Keep {
			return d.setHistory(api.HistoryResults)
		} else if d.history.Mode() == api.HistoryResults {
			return d.setHistory(api.HistoryCalls)
		}
		return api.None{}, nil
	})
	handle(d, api.GetPayload, func(_ context.Context, in api.PayloadRequest) (api.Payload, error) {
		payload, kept := d.history.Payload(in.Seq)
		if !kept {
			return payload, api.Fail(api.CodeNotFound, "history.no-result")
		}
		return payload, nil
	})
}

func (d *daemon) setHistory(mode api.HistoryMode) (api.None, error) {
	defer d.hub.Wake() // the status shows the mode among the settings
	return api.None{}, d.history.SetMode(mode)
}

func (d *daemon) searchHistory(_ context.Context, query api.HistoryQuery, send func([]api.Activity) error) error {
	batch := []api.Activity{}
	for record := range d.history.Search(query) {
		if batch = append(batch, record); len(batch) == searchBatch {
			if err := send(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return send(batch)
}

func (d *daemon) watchHistory(ctx context.Context, query api.HistoryQuery, send func([]api.Activity) error) error {
	if query.Limit < 1 || query.Limit > mostWatched {
		return api.Fail(api.CodeInvalid, "history.bad-limit", "most", mostWatched)
	}
	for found := d.history.Follow(query); ; {
		changed := d.history.Changed()
		if err := send(found()); err != nil {
			return err
		}
		time.Sleep(historyPause)
		if err := awaitMore(ctx, changed); err != nil {
			return err
		}
	}
}

func (d *daemon) watchActivity(ctx context.Context, _ api.None, send func([]api.Activity) error) error {
	for seq, first := uint64(0), true; ; first = false {
		changed := d.history.Changed()
		records := d.history.After(seq, mostWatched)
		for i, record := range records {
			if seq = record.Seq; record.Kind != api.ActivityCall {
				records[i].Detail = record.Reason.String()
			}
		}
		if first || len(records) > 0 {
			if err := send(records); err != nil {
				return err
			}
		}
		if err := awaitMore(ctx, changed); err != nil {
			return err
		}
	}
}
