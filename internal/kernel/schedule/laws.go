package schedule

import "github.com/grainhpc/grain/internal/kernel/machine"

// A JoinFunc is a user's join.
type JoinFunc[T any] func(a, b T) T

// Join returns f(a, b).
func (f JoinFunc[T]) Join(a, b T) T { return f(a, b) }

// maxExamined is the size of the largest value whose terms are sure to fit among a kernel's variables.
const maxExamined = 2 << 10

// examine has the checker of a strict target judge a user's reducer, on two values that it is about to join.
func examine[T any](r *Reducer[T], a, b T, commutes bool) {
	join, custom := r.Op.(JoinFunc[T])
	if !custom || sizeOf[T]() > maxExamined || !machine.Sample() {
		return
	}
	var terms machine.Terms[T]
	terms[0], terms[1], terms[2] = r.Identity, a, b
	for i := range machine.Rolled(len(machine.Products) / 2) {
		terms[3+i] = join(terms[machine.Products[2*i]], terms[machine.Products[2*i+1]])
	}
	machine.Judge(join, &terms, commutes)
}
