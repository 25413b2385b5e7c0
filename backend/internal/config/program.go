package config

import (
	"os"
	"slices"
	"strings"
)

var (
	shells = []string{"sh", "bash", "zsh", "fish", "env", "cmd", "powershell", "pwsh"}
	// launchers run a program that a later word names. Their verbs count too, as in `uv tool run`.
	launchers = []string{
		"npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "node", "uv", "uvx", "pipx", "python", "python3", "py",
		"go", "docker", "podman", "run", "exec", "dlx", "tool",
	}
)

// IsLauncher reports whether a word of a command line, such as npx, leaves it to a later word to name the program.
func IsLauncher(word string) bool {
	name := ProgramName(word)
	return word == "/c" || slices.Contains(shells, name) || slices.Contains(launchers, name)
}

// Self reports whether the entry, as written, runs `mcpool connect` or has an address from `mcpool url`.
func (e *Entry) Self() bool {
	return connectsToPool(e.Command, e.Args) || poolAddress().MatchString(e.URL)
}

var poolAddress = Pattern(`^http://127\.0\.0\.1:\d+/mcp/[A-Z2-7]{26}/?$`)

// connectsToPool looks through shells, but not through ssh or docker: they lead to another pool.
func connectsToPool(command string, args []string) bool {
	words := append([]string{command}, args...)
	if slices.Contains(shells, ProgramName(command)) {
		words = strings.Fields(strings.Join(args, " "))
		for len(words) > 0 && precedesProgram(words[0]) {
			words = words[1:]
		}
	}
	if len(words) == 0 || !slices.Contains(words[1:], "connect") {
		return false
	}
	self, _ := os.Executable()
	return ProgramName(words[0]) == "mcpool" || words[0] == self
}

func precedesProgram(word string) bool {
	return word == "exec" || word[0] == '-' || len(word) == 2 && word[0] == '/' || strings.Contains(word, "=")
}

// ProgramName returns a command without its folder and Windows extension, in lower case: "npx" for C:\bin\NPX.cmd.
func ProgramName(command string) string {
	name := strings.Trim(command[strings.LastIndexAny(command, `/\`)+1:], `"'`)
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".exe"), ".cmd")
}
