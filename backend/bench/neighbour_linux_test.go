package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"mcpool/backend/e2e/rig"
)

// BenchmarkNeighbour times one project's small calls while a server in another keeps the daemon as busy as it can.
func BenchmarkNeighbour(b *testing.B) {
	s, server := withServer(b, 1)
	other := s.In(s.NewProject("other"))
	other.Local(rig.Servers{"loud": {"command": server[0], "args": server[1:]}})
	other.Trust()
	small, loud := pooled(s), overStdio(other, other.Command("connect"), "").greet()
	callsUntil := func(done <-chan struct{}) (p50, p99 float64) {
		var times []float64
		for {
			select {
			case <-done:
				slices.Sort(times)
				return times[len(times)/2], times[len(times)*99/100]
			default:
				times = append(times, float64(timed(func() { small.call(0) })))
			}
		}
	}
	during := func(work func()) (p50, p99 float64) {
		done := make(chan struct{})
		go func() { defer close(done); work() }()
		return callsUntil(done)
	}
	for _, noise := range [][2]string{
		{"a flood of stderr", `"flood":"stderr"`},
		{"a flood of progress", `"flood":"progress"`},
		{"a flood of log messages", `"flood":"log"`},
		{"a 30 MiB result", fmt.Sprintf(`"size":%d`, 30*mebibyte)},
	} {
		var medians, tails []float64
		for range rounds {
			quiet50, quiet99 := during(func() { time.Sleep(300 * time.Millisecond) })
			p50, p99 := during(func() {
				loud.start("tools/call", `{"name":"loud__tool_0","_meta":{"progressToken":1},"arguments":{`+noise[1]+`}}`)
				loud.awaitCall(0)
			})
			medians, tails = append(medians, p50/quiet50), append(tails, p99/quiet99)
		}
		report("small call beside "+noise[0], fmt.Sprintf("median %.2fx, p99 %.2fx the quiet figure", median(medians), median(tails)),
			"2x and 5x", median(medians) <= 2 && median(tails) <= 5)
	}
}
