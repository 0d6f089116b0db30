package backend

import (
	"cmp"
	"strings"
)

// Entry is the name of the function that a kernel's source defines.
//
//	void grain_kernel(const void *args, long long group, long long groups)       // C
//	void grain_kernel(…, struct checker *checker)                                // StrictC: as C, with one more
//	extern "C" __global__ void grain_kernel(…)                                   // CUDA: args holds its parameters
//	void grain_kernel(const void *args, const struct grid *grid)                 // OpenMP: runs the whole grid
const Entry = "grain_kernel"

// A Program is a kernel in the language of a device's target.
type Program struct {
	Text  string // source, or the bytes of machine code
	Stack int    // the bytes of stack that machine code needs
	Name  string // that profilers should show, from [Symbol]; empty if none is looking

	// Heap is the bytes that each group of machine code needs beside. Their address goes at HeapAt among the arguments.
	Heap, HeapAt int
}

// Entry returns the name that the kernel should have once it is loaded.
func (p Program) Entry() string { return cmp.Or(p.Name, Entry) }

// CSource returns the text of a program in a language like C, with its entry renamed.
func (p Program) CSource() string {
	if p.Name == "" {
		return p.Text
	}
	return "#define " + Entry + " " + p.Name + "\n" + p.Text
}

const maxNameBytes = 120

// Symbol returns a name after some words, for profilers to show: "axpy main.go:21" gives grain_axpy_main_go_21.
// Only ASCII letters and digits reach it, and without any it is empty. Of a long name the end is kept.
func Symbol(words string) string {
	name := strings.Join(strings.FieldsFunc(words, func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9')
	}), "_")
	if name = strings.TrimPrefix(name, "grain_"); name == "" {
		return ""
	}
	return "grain_" + strings.TrimPrefix(name[max(len(name)-maxNameBytes, 0):], "_")
}
