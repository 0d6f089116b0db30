package host

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/grainhpc/grain/internal/compile/target"
)

// An instructionSet is what the generated code may use. A generator knows it by the target's language and vectors.
type instructionSet struct {
	name   string
	target target.Target
}

// thisInstructionSet returns the best that this machine runs, which is of amd64 or arm64.
// Package cpu obeys settings such as GODEBUG=cpu.avx2=off, and so they lower it.
func thisInstructionSet() instructionSet {
	x := &cpu.X86
	avx2 := x.HasAVX && x.HasAVX2 && x.HasFMA && x.HasBMI1 && x.HasBMI2 && x.HasLZCNT && x.HasPOPCNT
	switch {
	case runtime.GOARCH == "arm64":
		return instructionSet{"NEON", newTarget(target.ARM64, 16, true)}
	case avx2 && x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512CD:
		return instructionSet{"AVX-512", newTarget(target.AMD64, 64, true)}
	case avx2:
		return instructionSet{"AVX2", newTarget(target.AMD64, 32, true)}
	}
	baseline := newTarget(target.AMD64, 0, false)
	baseline.SoftFMA = true
	return instructionSet{"SSE2, without vectors", baseline}
}

func newTarget(language target.Language, vectorBytes int, fma bool) target.Target {
	return target.Target{
		Language: language, Grouping: target.Workers, VectorBytes: vectorBytes, FMA: fma, WarpSize: 1, MaxLocalBytes: target.CPULocalBytes,
		Verbatim: language == target.AMD64 || language == target.ARM64,
	}
}
