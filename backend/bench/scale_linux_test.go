package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// cost is the daemon's CPU time for one piece of work, and its memory afterwards.
type cost struct {
	session, call time.Duration
	memory        float64
}

func costAt(b *testing.B, sessions, tools int) (c cost) {
	const calls = 1000
	b.Run(fmt.Sprintf("%d sessions, %d tools", sessions, tools), func(b *testing.B) {
		s, _ := withServer(b, tools)
		pooled(s).list()
		daemon := s.DaemonPID()
		began := cpu(daemon)
		agents := make([]*agent, sessions)
		for i := range agents {
			if agents[i] = pooled(s); agents[i].list() != tools {
				b.Fatalf("got %.300s", agents[i].reply)
			}
		}
		listed := cpu(daemon)
		// What a call costs varies by half from one second to the next, so the cheapest round counts.
		var perCall []time.Duration
		for range rounds {
			before := cpu(daemon)
			for i := range calls {
				agents[i%sessions].call(0)
			}
			perCall = append(perCall, (cpu(daemon)-before)/calls)
		}
		c = cost{(listed - began) / time.Duration(sessions), slices.Min(perCall), pss(daemon)}
	})
	return c
}

// BenchmarkScale counts growth as no faster than the work if, with room for noise, neither a session nor a call costs
// more for there being more sessions, and only a session's list costs more for there being more tools.
func BenchmarkScale(b *testing.B) {
	const noise = 1.5
	var base cost
	for _, size := range []struct{ sessions, tools int }{{20, 200}, {200, 200}, {20, 2000}, {200, 2000}} {
		c := costAt(b, size.sessions, size.tools)
		goal := "linear"
		if base == (cost{}) {
			base, goal = c, ""
		}
		report(fmt.Sprintf("%d sessions, %d tools: daemon", size.sessions, size.tools),
			fmt.Sprintf("CPU %v to join and list, %v a call; PSS %.0f MiB", c.session.Round(10*time.Microsecond), c.call.Round(time.Microsecond), c.memory),
			goal, float64(c.session) <= noise*float64(base.session)*float64(size.tools)/200 && float64(c.call) <= noise*float64(base.call))
	}
}
