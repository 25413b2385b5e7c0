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
	handle(d, api.GetUsage, func(context.Context, api.None) (api.Usage, error) {
		return d.history.Usage(d.status.Status().Projects), nil
	})
	handle(d, api.ClearHistory, func(context.Context, api.None) (api.None, error) { return api.None{}, d.history.Clear() })
	handle(d, api.SetHistory, func(_ context.Context, in api.SetHistoryRequest) (api.None, error) {
		defer d.hub.Wake() // the status shows the mode among the settings
		return api.None{}, d.history.SetMode(in.Mode)
	})
	handle(d, api.GetPayload, func(_ context.Context, in api.PayloadRequest) (api.Payload, error) {
		payload, kept := d.history.Payload(in.Seq)
		if !kept {
			return payload, api.Fail(api.CodeNotFound, "history.no-result")
		}
		return payload, nil
	})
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
