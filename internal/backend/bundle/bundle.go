// Package bundle is the stored form of kernels that were compiled ahead of time.
//
// Code is found by its target and the hash of its source. A bundle is therefore never wrong for a program:
// one that was baked for another, or by another version of grain, only lacks its kernels.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// OffloadPrefix starts the names of the targets of the space omp. No space looks for the code of any other.
const OffloadPrefix = "omp:"

// A Bundle holds compiled code for some targets, such as "omp:sm_90".
// Its zero value is empty. Any number of goroutines may read one that none is changing.
type Bundle struct{ targets map[string]*target }

type target struct {
	code     map[string][]byte   // by the hash of its source
	variants map[string][]string // sorted, by the hash of a kernel's general source
}

func hash[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

func (b *Bundle) target(name string) *target {
	if b.targets == nil {
		b.targets = map[string]*target{}
	}
	if b.targets[name] == nil {
		b.targets[name] = &target{map[string][]byte{}, map[string][]string{}}
	}
	return b.targets[name]
}

// Targets returns the names of the targets, sorted.
func (b *Bundle) Targets() []string { return slices.Sorted(maps.Keys(b.targets)) }

// Count returns the number of kernels that a target has, and of the pieces of code that make them up.
func (b *Bundle) Count(target string) (kernels, pieces int) {
	if t := b.targets[target]; t != nil {
		return len(t.variants), len(t.code)
	}
	return 0, 0
}

// Add stores the code that source compiles to.
func (b *Bundle) Add(target, source string, code []byte) { b.target(target).code[hash(source)] = code }

// Code returns what source compiles to, or nil. The caller does not change it.
func (b *Bundle) Code(target, source string) []byte {
	if t := b.targets[target]; t != nil {
		return t.code[hash(source)]
	}
	return nil
}

// AddVariants notes what some variants of a kernel assume, in words that mean nothing to this package.
// The kernel is known by the source of its general variant, which assumes nothing.
func (b *Bundle) AddVariants(target, general string, assumed ...string) {
	b.target(target).addVariants(hash(general), assumed)
}

func (t *target) addVariants(kernel string, assumed []string) {
	all := slices.Concat(t.variants[kernel], assumed)
	slices.Sort(all)
	t.variants[kernel] = slices.Compact(all)
}

// Variants returns what has been noted of a kernel, sorted. The caller does not change it.
func (b *Bundle) Variants(target, general string) []string {
	if t := b.targets[target]; t != nil {
		return t.variants[hash(general)]
	}
	return nil
}

// Merge adds all of other, whose code is kept where both have some for a source.
func (b *Bundle) Merge(other *Bundle) {
	for name, from := range other.targets {
		to := b.target(name)
		maps.Copy(to.code, from.code)
		for kernel, assumed := range from.variants {
			to.addVariants(kernel, assumed)
		}
	}
}
