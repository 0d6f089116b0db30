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
	Model      string
	Identity   string // differs between processors for which a compiler's native code may differ
	CacheBytes int    // of the last level
}

// Processor returns the description of this machine's processor.
func Processor() CPU { return processor() }

var processor = sync.OnceValue(func() CPU {
	c := CPU{Model: runtime.GOARCH, CacheBytes: 8 << 20} // for a system that does not tell
	describe(&c)
	c.Identity = fmt.Sprintln(runtime.GOOS, runtime.GOARCH, c.Model, cpu.X86, cpu.ARM64) + c.Identity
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
