package plan

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// programInputs says where a launch finds each input of an [analysis.Program].
type programInputs []struct {
	at      capture.Loc
	typ     kir.Type
	builtin bool // it is the number of groups, or else
	threads bool // of threads in one
}

func inputsOf(program *analysis.Program, inputs []capture.Input) programInputs {
	f := make(programInputs, len(program.Inputs))
	for i, v := range program.Inputs {
		if f[i].builtin = v.Op != kir.Param; f[i].builtin {
			f[i].threads = v.Place() == kir.Size
		} else {
			f[i].at, f[i].typ = inputs[v.Input()].At, v.Type
		}
	}
	return f
}

// read returns the inputs of a launch, in the storage of r.key.
func (f programInputs) read(r *reading, g backend.Grid) []int64 {
	key, slots := resized(r.key, len(f)), r.Slots
	for i := range f {
		switch in := &f[i]; {
		case in.typ == kir.I64:
			key[i] = *(*int64)(slots.Address(in.at))
		case in.threads:
			key[i] = int64(g.Threads)
		case in.builtin:
			key[i] = int64(g.Groups)
		default:
			key[i] = in.typ.Wrap(int64(capture.Word(slots.Address(in.at), in.typ.Size())))
		}
	}
	return key
}

// A recent is a small cache. It remembers the results for the last few keys, so that a repeated launch proves nothing again.
type recent[T any] struct {
	keys   [8][]int64
	values [8]T
	used   int
}

// get returns nil if key is not among them.
func (r *recent[T]) get(key []int64) *T {
	for i := range min(r.used, len(r.keys)) {
		if slices.Equal(r.keys[i], key) {
			return &r.values[i]
		}
	}
	return nil
}

func (r *recent[T]) put(key []int64, value T) {
	i := r.used % len(r.keys)
	r.keys[i], r.values[i] = append(r.keys[i][:0], key...), value
	r.used++
}
