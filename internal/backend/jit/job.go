package jit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	timeLimit = 2 * time.Minute // for one run of a compiler
	logBytes  = 4096            // of a compiler's messages, in an error
)

// A job is the temporary folder and the processes of one compilation. Neither outlives the program, however that ends.
type job struct {
	dir   string
	group processGroup
}

func startJob() (*job, error) {
	dir, err := os.MkdirTemp("", "grain-")
	if err == nil {
		dir, err = filepath.Abs(dir) // a compiler may run in another folder
	}
	if err != nil {
		return nil, fmt.Errorf("has no folder to work in: %w", err)
	}
	return &job{dir, newProcessGroup(dir)}, nil
}

func (j *job) end() {
	os.RemoveAll(j.dir)
	j.group.release()
}

// build gives c the source as its input, and returns the shared library that it writes.
func (j *job) build(c *CC, source string, args []string) ([]byte, error) {
	out := filepath.Join(j.dir, "kernel.so")
	defer os.Remove(out) // so that a later build cannot take it for its own
	var log head
	if err := j.run(c, source, slices.Concat(args, []string{"-o", out}), &log, &log); err != nil {
		return nil, err
	}
	code, _ := os.ReadFile(out)
	if !isObject(code) {
		return nil, fmt.Errorf("wrote no shared library%s", log)
	}
	return code, nil
}

// run runs c. Its error follows the compiler's name, and ends with the log.
func (j *job) run(c *CC, input string, args []string, output io.Writer, log *head) error {
	ctx, cancel := context.WithTimeout(context.Background(), c.timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), "TMPDIR="+j.dir) // a compiler that is killed leaves its files behind
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), output, log
	cmd.WaitDelay = time.Second
	j.group.add(cmd)
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a wrapper's server may keep the pipes open
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("did not finish within %v%s", c.timeLimit, log)
	default:
		return fmt.Errorf("failed: %w%s", err, log)
	}
}

// A head keeps the start of a compiler's messages.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), logBytes-len(*h))]...)
	return len(p), nil
}

// String returns the messages on lines of their own, to follow an error.
func (h head) String() string { return strings.TrimRight("\n"+string(h), "\n\x00") }
