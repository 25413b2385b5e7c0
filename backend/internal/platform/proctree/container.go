package proctree

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpool/backend/internal/platform/environ"
)

// engineLimit bounds a conversation with a container engine, which may be hung.
const engineLimit = 10 * time.Second

// container finds what a `docker run` or `podman run` started. That belongs to the engine, so no signal reaches it.
// It is found by a label: a name could be somebody else's, and a confined client cannot write an id file.
type container struct {
	Client string `json:"client"`
	// Flags and Env choose the engine. They are stored, so Env holds nothing else.
	Flags []string `json:"flags"`
	Env   []string `json:"env"`
	Label string   `json:"label"`
}

var (
	engineVariables = []string{
		"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY",
		"CONTAINER_HOST", "CONTAINER_CONNECTION", "XDG_RUNTIME_DIR", "HOME", "PATH",
	}
	// engineSwitches are the flags before the subcommand that take no value.
	engineSwitches = []string{"-D", "--debug", "--tls", "--tlsverify", "-r", "--remote", "--syslog", "--transient-store"}
)

// labelContainer returns the arguments to run with and, if they start a container, the way to stop it.
func labelContainer(path string, args, env []string, tag uint64) ([]string, *container) {
	if name := programName(path); name != "docker" && name != "podman" {
		return args, nil
	}
	flags := countEngineFlags(args)
	run := flags
	if run < len(args) && args[run] == "container" {
		run++
	}
	if run >= len(args) || args[run] != "run" {
		return args, nil
	}
	c := &container{
		Client: path, Flags: args[:flags], Env: environ.Only(env, engineVariables...),
		Label: fmt.Sprintf("mcpool.tree=%x", tag),
	}
	return slices.Concat(args[:run+1], []string{"--label", c.Label}, args[run+1:]), c
}

func programName(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func countEngineFlags(args []string) int {
	n := 0
	for n < len(args) && strings.HasPrefix(args[n], "-") {
		flag := args[n]
		joined := strings.Contains(flag, "=") || len(flag) > 2 && flag[1] != '-'
		if n++; !joined && !slices.Contains(engineSwitches, flag) {
			n++
		}
	}
	return n
}

// stop ends the container, if there is one. Nothing can be done about an engine that does not answer.
func (c *container) stop(env []string, limit time.Duration) {
	if c == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	engine := func(args ...string) []string {
		cmd := exec.CommandContext(ctx, c.Client, slices.Concat(c.Flags, args)...)
		cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = slices.Concat(env, c.Env), Windowless(), time.Second
		// In a guard the reaper may take the exit status first, so only the output counts.
		output, _ := cmd.Output()
		return strings.Fields(string(output))
	}
	if ids := engine("ps", "-q", "--filter", "label="+c.Label); len(ids) > 0 {
		engine(append([]string{"stop", "-t", "1"}, ids...)...)
	}
}
