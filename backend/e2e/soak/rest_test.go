//go:build (slow || soak) && linux

package soak

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/e2e/rig"
	"mcpool/backend/internal/platform/ipc"
)

// footprint is what the daemon holds.
type footprint struct{ pid, goroutines, descriptors, heapBytes int }

// atRest ends every session and server, which must leave the daemon alone, and measures that.
func (r *run) atRest() (least footprint) {
	r.Settings(settings(projectCount))
	r.Eventually("the shims' sessions to detach", func() bool { return r.Status().Totals.Agents == 0 })
	for _, session := range r.Status().Sessions {
		if _, err := rig.Try(r.Sandbox, api.DeleteSession, api.SessionRef{ID: session.ID}); !api.HasCode(err, api.CodeNotFound) {
			r.Check(err) // one without a name may have just gone by itself
		}
	}
	for _, project := range r.projects {
		rig.Call(project, api.Open, project.Origin()) // so that the same folders are watched each time
		for _, name := range append([]string{"rare"}, serverNames...) {
			rig.Call(project, api.Stop, project.Ref(name))
		}
	}
	r.Eventually("only the daemon to be left", func() bool { return len(r.Processes()) == 1 })

	// What is on its way out takes a moment to go, so the least of several looks counts.
	least = r.footprint()
	for range 20 {
		time.Sleep(100 * time.Millisecond)
		now := r.footprint()
		least = footprint{now.pid, min(least.goroutines, now.goroutines), min(least.descriptors, now.descriptors), min(least.heapBytes, now.heapBytes)}
	}
	return least
}

func (r *run) footprint() footprint {
	pid := r.DaemonPID()
	goroutines, heap := r.profiled("goroutine?debug=1", `total (\d+)`), r.profiled("heap?debug=1&gc=1", `# HeapAlloc = (\d+)`)
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	r.Check(err)
	return footprint{pid, goroutines, len(descriptors), heap}
}

func (r *run) profiled(profile, pattern string) int {
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return ipc.Dial(ctx, r.Dirs) },
	}}
	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, "http://mcpool/debug/pprof/"+profile, nil)
	r.Check(err)
	response, err := client.Do(request)
	r.Check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.Check(err)
	number, err := strconv.Atoi(string(regexp.MustCompile(pattern).FindSubmatch(text)[1]))
	r.Check(err)
	return number
}
