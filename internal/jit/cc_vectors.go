package jit

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/grainhpc/grain/internal/sysinfo"
)

// Vectors returns the widest vectors that source for c may use, and whether it may fuse in them. They are the machine's,
// unless $CC has options such as -march that take instructions away. Only then does it run the compiler, to ask.
func (c *CC) Vectors() (vectorBytes int, fma bool, err error) {
	cpu := sysinfo.Processor()
	if runtime.GOARCH != "amd64" || !slices.ContainsFunc(c.given, func(flag string) bool { return strings.HasPrefix(flag, "-m") }) {
		return cpu.VectorBytes, cpu.FMA, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.timeLimit)
	defer cancel()
	var log head
	cmd := exec.CommandContext(ctx, c.path, slices.Concat(c.flags, []string{"-dM", "-E", "-x", "c", "-"})...)
	cmd.Stderr, cmd.WaitDelay = &log, time.Second
	cancelAsGroup(cmd)
	macros, err := cmd.Output()
	if err != nil && err != exec.ErrWaitDelay {
		return 0, false, fmt.Errorf("the C compiler %q failed: %w%s", c.name, err, log)
	}
	has := func(features ...string) bool {
		return !slices.ContainsFunc(features, func(f string) bool { return !bytes.Contains(macros, []byte("#define __"+f+"__ ")) })
	}
	vectorBytes = 16
	if has("AVX512F", "AVX512DQ", "AVX512BW", "AVX512VL") {
		vectorBytes = 64
	} else if has("AVX2") {
		vectorBytes = 32
	}
	return min(vectorBytes, cpu.VectorBytes), has("FMA") && cpu.FMA, nil
}
