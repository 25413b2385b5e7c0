package e2e

import (
	"strings"
	"testing"
	"unicode"

	"mcpool/backend/e2e/rig"
)

func TestLogsAndHistorySpeakChineseButExportEnglish(t *testing.T) {
	t.Parallel()
	s := rig.New(t).With("LANG=zh_CN.UTF-8")
	s.Global(rig.Servers{"a": s.Fake("a")})
	s.Must("tool", "off", "a", "echo")
	agent := s.Connect()
	agent.PID("a")
	agent.Call("a__echo", nil)

	s.Eventually("the log's note", func() bool { return strings.Contains(s.Must("logs", "a"), "服务器池：") })
	if log := s.Must("logs", "a"); strings.Contains(log, "started as") {
		t.Errorf("the log is %s", log)
	}
	prints(s, "logs a --json", 0, "started as")
	prints(s, "history", 0, "成功", "不允许")
	prints(s, "history --full", 0, "成功", "不允许")
	if export := prints(s, "history --csv", 0, ",ok,", ",refused,"); strings.ContainsFunc(export, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		t.Errorf("the export is %s", export)
	}
	prints(s, "history --json", 0, `"ok"`, `"refused"`)
}

func TestAnEntryThatRunsNothingSaysSoInChinese(t *testing.T) {
	t.Parallel()
	s := rig.New(t).With("LANG=zh_CN.UTF-8")
	s.Global(rig.Servers{"a": s.Fake("a")})
	s.Local(rig.Servers{"a": {"disabled": true}})
	prints(s, "trust --yes", 0, "不运行任何程序")
	s.Must("untrust")
	prints(s, "trust --yes --json", 0, "(runs nothing;")
}
