package e2e

import (
	"testing"

	"mcpool/backend/e2e/rig"
)

func TestSetNotesEachUnknownAgent(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Global(rig.Servers{"a": s.Fake("a")})
	prints(s, "set a agents=nobody,codex,codx", 0, `the id "nobody"`, `the id "codx"`)
	for _, choice := range []string{"agents=codex", "agents=all", "agents=", "scope=session"} {
		if run := s.Run("set", "a", choice); run.Stderr != "" {
			t.Errorf("%s gave the note %s", choice, run.Stderr)
		}
	}
}
