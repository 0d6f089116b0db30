package sysinfo

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// A Level is a set of instructions that many processors have, so that its code can be compiled on another machine.
type Level struct {
	Name        string
	March       string // what C compilers call it
	VectorBytes int
	FMA         bool
	Runs        bool // on this machine
}

// Levels returns the levels of this machine's architecture, the most capable first.
func Levels() []Level {
	switch runtime.GOARCH {
	case "amd64":
		// The levels are the psABI's. Package cpu does not report LAHF, F16C, LZCNT and MOVBE, which come with the rest.
		x := &cpu.X86
		v2 := x.HasSSE3 && x.HasSSSE3 && x.HasSSE41 && x.HasSSE42 && x.HasPOPCNT && x.HasCX16
		v3 := v2 && x.HasAVX && x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA
		v4 := v3 && x.HasAVX512F && x.HasAVX512BW && x.HasAVX512CD && x.HasAVX512DQ && x.HasAVX512VL
		return []Level{
			{"x86-64-v4", "x86-64-v4", 64, true, v4},
			{"x86-64-v3", "x86-64-v3", 32, true, v3},
			{"x86-64-v2", "x86-64-v2", 16, false, v2},
		}
	case "arm64":
		return []Level{{"armv8", "armv8-a", 16, true, true}}
	}
	return nil
}
