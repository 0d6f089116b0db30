// Package grain stands in for the root package in tests of the compiler, which knows these names.
package grain

import "iter"

type Space struct{}

func For(s *Space, n int, body func(int)) {
	for i := range n {
		body(i)
	}
}

type Reducer[T any] struct{ join func(a, b T) T }

func NewReducer[T any](identity T, join func(a, b T) T) Reducer[T] { return Reducer[T]{join} }

func (r Reducer[T]) Finally(f func(T) T) Reducer[T] { return r }

func Reduce[T any](s *Space, n int, r Reducer[T], body func(int) T) (total T) {
	For(s, n, Apply(func(i int) { total = r.join(total, body(i)) }))
	return total
}

func Apply(f func(int)) func(int) { return f }

type View0[T any] struct{ p *T }

func (v View0[T]) Set(x T) { *v.p = x }

func (v View0[T]) Ptr() *T { return v.p }

type Team struct{}

type Nested[I any] struct{ first I }

func (Team) ThreadRange(lo, hi int) Nested[int] { return Nested[int]{lo} }

func (Team) VectorRange(lo, hi int) Nested[int] { return Nested[int]{lo} }

func TeamVectorMDRange[I any](t Team, lo, hi I) Nested[I] { return Nested[I]{lo} }

func (n Nested[I]) All() iter.Seq[I] { return func(yield func(I) bool) { yield(n.first) } }

func Record(s *Space, f func(*Space)) { f(s) }
