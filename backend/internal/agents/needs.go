package agents

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"mcpool/backend/api"
	"mcpool/backend/internal/config"
	"mcpool/backend/message"
)

// needsWait bounds how long a status waits for the agents' files, one of which may lie on a disk that hangs.
const needsWait = 3 * time.Second

// slowLook is a look that the next status does not repeat.
const slowLook = 200 * time.Millisecond

// cachedNeeds holds for as long as the files that it was worked out from look the same.
type cachedNeeds struct {
	// mu guards looking and needs. No file is read under it.
	mu sync.Mutex
	// looking is done when the look that is under way has ended, or is overdue. It is nil between looks.
	looking context.Context
	needs   []api.Need
	// stamps and rested belong to the look that is under way.
	stamps map[string]string
	// rested keeps an agent that rewrites a large file all day from keeping the pool busy.
	rested time.Time
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Needs has one for each wired agent that is out of step with the pool. It reads a file only if one has changed.
func (s *Service) Needs(ctx context.Context, env func() []string) []api.Need {
	c := &s.needs
	c.mu.Lock()
	looking := c.looking
	if looking == nil {
		var done context.CancelFunc
		looking, done = context.WithTimeout(ctx, needsWait)
		c.looking = looking
		go func() {
			defer done()
			needs, changed := s.lookForNeeds(ctx, env)
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.looking = nil; changed {
				c.needs = needs
			}
		}()
	}
	c.mu.Unlock()
	<-looking.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.needs
}

func (s *Service) lookForNeeds(ctx context.Context, env func() []string) (needs []api.Need, changed bool) {
	fresh := s.needs.stamps != nil
	for path, before := range s.needs.stamps {
		fresh = fresh && stamp(path) == before
	}
	if fresh || time.Now().Before(s.needs.rested) || !s.writing.TryLock() { // a job's half-done work is no need
		return nil, false
	}
	defer s.writing.Unlock()
	defer func(began time.Time) {
		if time.Since(began) > slowLook {
			s.needs.rested = time.Now().Add(needsWait)
		}
	}(time.Now())
	stamps := map[string]string{s.ledgerFile().Path: stamp(s.ledgerFile().Path)}
	s.needs.stamps = stamps
	if stored, _ := s.ledgerFile().Load(); len(stored.Wirings) == 0 {
		return nil, true
	}
	j, err := s.look(ctx, Caller{Env: env()}, nil)
	if err != nil {
		return nil, true // doctor reports it
	}
	for _, a := range j.all {
		if need, ok := a.need(); ok {
			needs = append(needs, need)
		}
	}
	for _, path := range j.inputs() {
		if stamps[path] = stamp(path); isRecent(path) {
			s.needs.stamps = nil
		}
	}
	return needs, true
}

// isRecent reports whether a file may have changed after it was read, or ahead of the pool's watch on it.
func isRecent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < needsWait
}

func (j *job) inputs() []string {
	paths := append(slices.Collect(maps.Keys(j.docs)), j.dirs.StatePath("trust.json"), j.dirs.StatePath("secrets.json"))
	places := config.GlobalPlaces(j.dirs, j.registry.Settings())
	for _, root := range j.roots {
		places = append(places, config.ProjectPlaces(root)...)
		for _, a := range j.all {
			for _, name := range a.ProjectFiles {
				paths = append(paths, filepath.Join(root, name))
			}
		}
	}
	for _, place := range places {
		paths = append(paths, place.Path)
	}
	return paths
}

func (a *agent) need() (need api.Need, ok bool) {
	// Without its file, the agent may just be where only another shell's variables lead.
	if !a.wired() || a.failure() != nil || len(a.job.doc(a.userFiles[0]).Text) == 0 {
		return need, false
	}
	drift := a.drift()
	if len(drift) == 0 {
		return need, false
	}
	words := drift[0].Message
	if len(drift) > 1 {
		words = message.New("agents.and-more", "first", words, "count", len(drift)-1)
	}
	return api.Need{
		ID: "agent " + a.ID, Cause: api.CauseAgent, File: drift[0].File, Message: words,
		Action: api.Action{Kind: api.ActionAdopt, Fix: drift[0].Fix},
	}, true
}
