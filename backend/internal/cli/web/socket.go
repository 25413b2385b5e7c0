package web

import (
	"context"
	"net/http"
	"sync"

	"github.com/gorilla/websocket"

	"mcpool/backend/panel"
)

// maxRequestBytes leaves room for the largest MCP message, escaped as a string.
const maxRequestBytes = 128 << 20

// serveSocket gives one page a panel of its own, so that closing the page ends all that it began.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	conn.SetReadLimit(maxRequestBytes)

	// A reply waits for the page, so that a slow one queues nothing here. Closing the connection ends the wait.
	var writing sync.Mutex
	reply := func(next panel.Reply) {
		writing.Lock()
		defer writing.Unlock()
		if conn.WriteJSON(next) != nil {
			cancel()
		}
	}
	page := panel.New(ctx, s.options.Dirs, panel.Host{Dir: s.options.Dir, Reply: reply})
	for {
		var request panel.Request
		if conn.ReadJSON(&request) != nil {
			return
		}
		go page.Send(request)
	}
}
