package jit

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

// Vectors returns the widest vectors that source for c may use, and whether it may fuse in them. They are the machine's,
// unless $CC has options such as -march that take instructions away. Only then does it run the compiler, to ask.
func (c *CC) Vectors() (vectorBytes int, fma bool, err error) {
	cpu := sysinfo.Processor()
	if runtime.GOARCH != "amd64" || !slices.ContainsFunc(c.given, func(flag string) bool { return strings.HasPrefix(flag, "-m") }) {
		return cpu.VectorBytes, cpu.FMA, nil
	}
	macros, err := c.macros()
	if err != nil {
		return 0, false, fmt.Errorf("the C compiler %q %w", c.name, err)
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

// macros returns the definitions that c makes by itself.
func (c *CC) macros() ([]byte, error) {
	j, err := startJob()
	if err != nil {
		return nil, err
	}
	defer j.end()
	var macros bytes.Buffer
	err = j.run(c, "", slices.Concat(c.flags, []string{"-dM", "-E", "-x", "c", "-"}), &macros, new(head))
	return macros.Bytes(), err
}
