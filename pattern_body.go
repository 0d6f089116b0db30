package grain

import "github.com/grainhpc/grain/internal/kernel/schedule"

// The launch loops know one type of point, and call a body through these.

type (
	action[I any]          func(I)
	valuation[I, T any]    func(I) T
	contribution[I, T any] func(I, []T)
)

func (f action[I]) Do(p schedule.Point)                     { f(pointAs[I](p)) }
func (f valuation[I, T]) At(p schedule.Point) T             { return f(pointAs[I](p)) }
func (f contribution[I, T]) Into(p schedule.Point, acc []T) { f(pointAs[I](p), acc) }

// pointAs returns the coordinates that an I has, which is an int or an [Index].
func pointAs[I any](p schedule.Point) (at I) {
	switch any(at).(type) {
	case int:
		return any(p[0]).(I)
	case [2]int:
		return any([2]int{p[0], p[1]}).(I)
	case [3]int:
		return any([3]int{p[0], p[1], p[2]}).(I)
	case [4]int:
		return any([4]int{p[0], p[1], p[2], p[3]}).(I)
	case [5]int:
		return any([5]int{p[0], p[1], p[2], p[3], p[4]}).(I)
	case [6]int:
		return any([6]int{p[0], p[1], p[2], p[3], p[4], p[5]}).(I)
	}
	return at
}

// The launch loops of a league know one type of handle.

type (
	teamAction[I any]          func(I)
	teamValuation[I, T any]    func(I) T
	teamContribution[I, T any] func(I, []T)
)

func (f teamAction[I]) Do(t schedule.Team)                     { f(memberAs[I](t)) }
func (f teamValuation[I, T]) At(t schedule.Team) T             { return f(memberAs[I](t)) }
func (f teamContribution[I, T]) Into(t schedule.Team, acc []T) { f(memberAs[I](t), acc) }

// memberAs returns t as an I, which is a [Team] or a [Thread].
func memberAs[I any](t schedule.Team) (member I) {
	switch p := any(&member).(type) {
	case *Team:
		p.t = t
	case *Thread:
		p.t = t
	}
	return member
}

// For2 is [For] with the 2 coordinates as separate arguments.
func For2(s *Space, p MDRangePolicy[[2]int], body func(i, j int)) error {
	return runFor[[2]int](s, p, action2(body), body != nil)
}

// Reduce2 is [Reduce] with the 2 coordinates as separate arguments.
func Reduce2[T any](s *Space, p MDRangePolicy[[2]int], r Reducer[T], body func(i, j int) T) (T, error) {
	return runReduce[[2]int](s, p, &r, nil, valuation2[T](body), body != nil)
}

type (
	action2           func(i, j int)
	valuation2[T any] func(i, j int) T
)

func (f action2) Do(p schedule.Point)         { f(p[0], p[1]) }
func (f valuation2[T]) At(p schedule.Point) T { return f(p[0], p[1]) }

// For3 is [For] with the 3 coordinates as separate arguments.
func For3(s *Space, p MDRangePolicy[[3]int], body func(i, j, k int)) error {
	return runFor[[3]int](s, p, action3(body), body != nil)
}

// Reduce3 is [Reduce] with the 3 coordinates as separate arguments.
func Reduce3[T any](s *Space, p MDRangePolicy[[3]int], r Reducer[T], body func(i, j, k int) T) (T, error) {
	return runReduce[[3]int](s, p, &r, nil, valuation3[T](body), body != nil)
}

type (
	action3           func(i, j, k int)
	valuation3[T any] func(i, j, k int) T
)

func (f action3) Do(p schedule.Point)         { f(p[0], p[1], p[2]) }
func (f valuation3[T]) At(p schedule.Point) T { return f(p[0], p[1], p[2]) }

// For4 is [For] with the 4 coordinates as separate arguments.
func For4(s *Space, p MDRangePolicy[[4]int], body func(i, j, k, l int)) error {
	return runFor[[4]int](s, p, action4(body), body != nil)
}

// Reduce4 is [Reduce] with the 4 coordinates as separate arguments.
func Reduce4[T any](s *Space, p MDRangePolicy[[4]int], r Reducer[T], body func(i, j, k, l int) T) (T, error) {
	return runReduce[[4]int](s, p, &r, nil, valuation4[T](body), body != nil)
}

type (
	action4           func(i, j, k, l int)
	valuation4[T any] func(i, j, k, l int) T
)

func (f action4) Do(p schedule.Point)         { f(p[0], p[1], p[2], p[3]) }
func (f valuation4[T]) At(p schedule.Point) T { return f(p[0], p[1], p[2], p[3]) }

// For5 is [For] with the 5 coordinates as separate arguments.
func For5(s *Space, p MDRangePolicy[[5]int], body func(i, j, k, l, m int)) error {
	return runFor[[5]int](s, p, action5(body), body != nil)
}

// Reduce5 is [Reduce] with the 5 coordinates as separate arguments.
func Reduce5[T any](s *Space, p MDRangePolicy[[5]int], r Reducer[T], body func(i, j, k, l, m int) T) (T, error) {
	return runReduce[[5]int](s, p, &r, nil, valuation5[T](body), body != nil)
}

type (
	action5           func(i, j, k, l, m int)
	valuation5[T any] func(i, j, k, l, m int) T
)

func (f action5) Do(p schedule.Point)         { f(p[0], p[1], p[2], p[3], p[4]) }
func (f valuation5[T]) At(p schedule.Point) T { return f(p[0], p[1], p[2], p[3], p[4]) }

// For6 is [For] with the 6 coordinates as separate arguments.
func For6(s *Space, p MDRangePolicy[[6]int], body func(i, j, k, l, m, n int)) error {
	return runFor[[6]int](s, p, action6(body), body != nil)
}

// Reduce6 is [Reduce] with the 6 coordinates as separate arguments.
func Reduce6[T any](s *Space, p MDRangePolicy[[6]int], r Reducer[T], body func(i, j, k, l, m, n int) T) (T, error) {
	return runReduce[[6]int](s, p, &r, nil, valuation6[T](body), body != nil)
}

type (
	action6           func(i, j, k, l, m, n int)
	valuation6[T any] func(i, j, k, l, m, n int) T
)

func (f action6) Do(p schedule.Point)         { f(p[0], p[1], p[2], p[3], p[4], p[5]) }
func (f valuation6[T]) At(p schedule.Point) T { return f(p[0], p[1], p[2], p[3], p[4], p[5]) }
