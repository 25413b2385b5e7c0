package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"mcpool/backend/e2e/rig"
)

// load is so many projects, each with its own agents and its own servers of 100 tools.
type load struct{ projects, agents, servers int }

func (l load) String() string {
	return fmt.Sprintf("%d agents, %d projects, %d tools", l.projects*l.agents, l.projects, l.projects*l.servers*100)
}

// firstStart returns what the daemon spends until every agent has listed and called. With giveBack, it also returns the
// daemon's memory a minute after they have left.
func (l load) firstStart(b *testing.B, giveBack bool) (spent time.Duration, memory, afterwards float64) {
	b.Run(l.String(), func(b *testing.B) {
		s := rig.New(b)
		var projects []*rig.Sandbox
		for i := range l.projects {
			servers, project := rig.Servers{}, s.In(s.NewProject(fmt.Sprint("project", i)))
			for j := range l.servers {
				servers[fmt.Sprint("s", j)] = rig.Entry{"command": rig.Build(b, "mcpool/backend/bench/baseline"), "args": []string{"server", "100", fmt.Sprint(i, j)}}
			}
			project.Local(servers)
			project.Trust()
			projects = append(projects, project)
		}
		s.Must("quit")
		daemon := s.StartDaemon()
		began := cpu(daemon)
		var agents []*agent
		for _, project := range projects {
			for range l.agents {
				a := overStdio(project, project.Command("connect"), "s0__tool_0").greet()
				s.Eventually("all tools", func() bool { return a.list() >= l.servers*100 })
				a.call(0)
				agents = append(agents, a)
			}
		}
		spent, memory = cpu(daemon)-began, pss(daemon)
		for _, a := range agents {
			a.leave()
		}
		if giveBack {
			time.Sleep(time.Minute)
			afterwards = pss(daemon)
		}
	})
	return spent, memory, afterwards
}

// A start's CPU time varies by a fifth, so the figure is the median of several pairs' ratios.
func BenchmarkTenfold(b *testing.B) {
	const about, pairs = 12, 5
	for _, loads := range [][2]load{{{5, 2, 2}, {50, 2, 2}}, {{1, 1, 10}, {1, 1, 100}}} {
		var cpuGrowths, memoryGrowths, memories []float64
		var afterwards float64
		for pair := range pairs {
			usualCPU, usualMemory, _ := loads[0].firstStart(b, false)
			spent, memory, left := loads[1].firstStart(b, pair == 0)
			cpuGrowths, memoryGrowths = append(cpuGrowths, float64(spent)/float64(usualCPU)), append(memoryGrowths, memory/usualMemory)
			memories, afterwards = append(memories, memory), max(afterwards, left)
		}
		report(loads[1].String(), fmt.Sprintf("%.1fx the CPU (%.1f to %.1f) and %.1fx the memory (%.0f MiB) of a tenth",
			median(cpuGrowths), slices.Min(cpuGrowths), slices.Max(cpuGrowths), median(memoryGrowths), median(memories)),
			"about 10x", median(cpuGrowths) <= about && median(memoryGrowths) <= about)
		report("  a minute after the agents have left", fmt.Sprintf("%.1f MiB", afterwards), "20 MiB or less", afterwards <= 20)
	}
}
