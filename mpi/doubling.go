package mpi

import (
	"math/bits"
	"reflect"
	"slices"

	"github.com/grainhpc/grain/mpi/internal/post"
)

// These are for small values in the host's memory, and take about log₂ P steps among P ranks
// (Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in MPICH", 2005).

// combine replaces each element of state by the join of all ranks' elements, by recursive doubling.
// The operands are in rank order, and every rank groups them alike, so all get the same bits.
func combine[S any](r *Request, form post.Form, state []S, join func(a, b S) S) {
	if r.comm.Size() == 1 {
		return
	}
	other := make([]S, len(state))
	r.double(parcelOn(state, form), parcelOn(other, form), func(otherFirst bool) {
		a, b := state, other
		if otherFirst {
			a, b = b, a
		}
		for i := range state {
			state[i] = join(a[i], b[i])
		}
	})
}

// agree returns once every rank has called it. If any has failed or gives another form, all fail.
func (r *Request) agree(form post.Form) {
	r.double(&parcel{form: form}, &parcel{form: form}, func(bool) {})
}

// double is the pattern of combine. Join brings other into own.
func (r *Request) double(own, other *parcel, join func(otherFirst bool)) {
	rank, size := r.comm.rank, r.comm.Size()
	meet := func(partner int) {
		r.receive(partner, other)
		if r.settle(); r.err == nil {
			join(partner < rank)
		}
	}

	// The ranks beyond a power of two are made up for by as many pairs, in which the odd rank acts for both.
	players := 1 << (bits.Len(uint(size)) - 1)
	pairs := size - players
	seat, paired := rank-pairs, rank < 2*pairs
	if paired && rank%2 == 0 {
		r.send(rank+1, own)
		r.settle()
		r.receive(rank+1, own)
		r.settle()
		return
	}
	if paired {
		seat = rank / 2
		meet(rank - 1)
	}
	for bit := 1; bit < players; bit *= 2 {
		partner := seat ^ bit
		partner += min(partner+1, pairs)
		r.send(partner, own)
		meet(partner)
	}
	if paired {
		r.send(rank-1, own)
		r.settle()
	}
}

// allGatherValue returns every rank's x, by Bruck's algorithm. T holds no pointers.
func allGatherValue[T any](c *Comm, name string, x T) ([]T, error) {
	r, err := c.collective(name, 0)
	if err != nil {
		return nil, err
	}
	size, form := c.Size(), post.Form{Elem: post.ElemOf(reflect.TypeFor[T]())}
	all := make([]T, size) // from this rank's on
	all[0] = x
	for have := 1; have < size; have *= 2 {
		n := min(have, size-have)
		r.receive((c.rank+have)%size, parcelOn(all[have:have+n], form))
		r.send((c.rank-have+size)%size, parcelOn(all[:n], form))
		r.settle()
	}
	return slices.Concat(all[size-c.rank:], all[:size-c.rank]), r.Wait()
}
