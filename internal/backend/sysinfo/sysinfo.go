// Package sysinfo describes the machine that the program runs on: its processor, and the memory that is left.
package sysinfo

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"

	"golang.org/x/sys/cpu"
)

// A CPU describes the processor.
type CPU struct {
	Model       string
	Identity    string // differs between processors for which a compiler's native code may differ
	VectorBytes int    // of the widest useful vector register
	FMA         bool   // a fused multiply-add is one instruction
	CacheBytes  int    // of the last level
}

// Processor returns the description of this machine's processor.
func Processor() CPU { return processor() }

var processor = sync.OnceValue(func() CPU {
	c := CPU{Model: runtime.GOARCH, VectorBytes: 16, CacheBytes: 8 << 20} // for a system that does not tell
	describe(&c)
	switch x := &cpu.X86; runtime.GOARCH {
	case "amd64":
		c.FMA = x.HasFMA
		if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL {
			c.VectorBytes = 64
		} else if x.HasAVX2 {
			c.VectorBytes = 32
		}
		c.Identity += fmt.Sprint(*x)
	case "arm64":
		c.FMA = true
		c.Identity += fmt.Sprint(cpu.ARM64)
	}
	c.Identity = fmt.Sprintln(runtime.GOOS, runtime.GOARCH, c.Model) + c.Identity
	return c
})

// Room returns the number of bytes that the program can still allocate and fill,
// within the machine's memory and the limits of its control group.
func Room() int {
	s := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(s)
	mapped := int(s[0].Value.Uint64() - s[1].Value.Uint64())
	inUse := mapped - int(s[2].Value.Uint64())

	// The system counts only the pages that have been touched. Go's other pages are promised too.
	available, resident := systemMemory()
	return max(available+min(resident, mapped)-inUse, 0)
}

// unlimited stands for an amount of memory that the system does not tell. Go's heap can be larger.
const unlimited = 1 << 46
