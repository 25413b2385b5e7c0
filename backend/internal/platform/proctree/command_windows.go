package proctree

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpool/backend/internal/platform/environ"
	"mcpool/backend/message"
)

// percentVariable carries a literal % through cmd.exe, which has no escape for one but expands variables only once.
const percentVariable = "MCPOOL_PERCENT"

// command returns what runs a launch. Only cmd.exe can run a batch file, and it reads arguments by rules of its own.
func command(l launch) (*exec.Cmd, error) {
	cmd := &exec.Cmd{
		Path: l.Path, Args: append([]string{l.Path}, l.Args[1:]...),
		Env: append([]string{}, l.Env...), Dir: l.Dir, SysProcAttr: Windowless(),
	}
	if extension := strings.ToLower(filepath.Ext(l.Path)); extension != ".cmd" && extension != ".bat" {
		return cmd, nil
	}
	words := make([]string, len(cmd.Args))
	for i, arg := range cmd.Args {
		if strings.ContainsAny(arg, "\r\n") {
			return nil, message.Error("process.batch-line-break")
		}
		words[i] = quoteForBatch(arg)
	}
	cmd.Path = filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
	cmd.Env = append([]string{percentVariable + "=%"}, l.Env...)
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
	return cmd, nil
}

// quoteForBatch keeps a whole argument inside quotes as cmd.exe counts them, however often it reads the line.
func quoteForBatch(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\"%&|<>^()!,;=") {
		return arg
	}
	// To the program behind the batch file, backslashes before a quote are escapes.
	arg = regexp.MustCompile(`(\\+)("|$)`).ReplaceAllString(arg, "$1$1$2")
	return `"` + strings.NewReplacer(`"`, `""`, "%", "%"+percentVariable+"%").Replace(arg) + `"`
}

// UnwrapShell turns `cmd /c npx ...`, which READMEs advise, into `npx ...`, so that the arguments arrive unchanged.
// A line that needs the shell, for a built-in command or an operator, is left to it.
func UnwrapShell(spec Spec) Spec {
	if programName(spec.Command) != "cmd" || len(spec.Args) < 2 || !strings.EqualFold(spec.Args[0], "/c") {
		return spec
	}
	operator := regexp.MustCompile(`^(&&?|\|\|?|\d?[<>].*)$`)
	if _, err := LookPath(spec.Args[1], spec.Dir, spec.Env); err != nil || slices.ContainsFunc(spec.Args, operator.MatchString) {
		return spec
	}
	spec.Command, spec.Args = spec.Args[1], spec.Args[2:]
	return spec
}

// fileNames adds each extension that can be run. The bare name is left out: npm puts a Unix script there.
func fileNames(file string, env []string) []string {
	runnable := []string{".com", ".exe", ".bat", ".cmd"}
	if slices.Contains(runnable, strings.ToLower(filepath.Ext(file))) {
		return []string{file}
	}
	var files []string
	for _, extension := range filepath.SplitList(cmp.Or(environ.Get(env, "PATHEXT"), strings.Join(runnable, ";"))) {
		if extension = strings.ToLower(extension); slices.Contains(runnable, extension) {
			files = append(files, file+extension)
		}
	}
	return files
}

func executable(string) bool { return true }
