package record

import (
	"errors"
	"fmt"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/run/plan"
)

// A term has padding after its sign, and an address that no kernel reads.
type term struct {
	sign  int8
	parts []float64
	name  string
}

func addTerms(s *grain.Space, x vector, terms []term) error {
	return grain.For(s, x.Range(), func(i int) { *x.Ptr(i) += float64(terms[i].sign) * terms[i].parts[0] })
}

func TestTurnsThatDiffer(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		x, y, stop := zeros(s, "x", 2), zeros(s, "y", 2), must(grain.NewView0[bool](s, "stop"))
		stops, views := must(grain.NewView1[bool](s, "stops", 2)), [2]vector{x, y}
		const other = "launch 1 has another kernel, other views or other values"
		type mistake struct {
			want string
			turn func(s *grain.Space, n int) error
		}
		mistakes := map[string]mistake{
			"swap":   {`launch 1 ("step")`, func(s *grain.Space, n int) error { return step(s, views[n], views[1-n], 1, 1) }},
			"window": {`launch 1 ("step")`, func(s *grain.Space, n int) error { return step(s, x.Slice(0, n, n+1), y.Slice(0, 0, 1), 1, 1) }},
			"scalar": {`launch 2 ("step")`, func(s *grain.Space, n int) error { return errors.Join(increment(y)(s), step(s, x, x, 1, float64(n))) }},
			"number": {"is 1 in that and 2 in the second", func(s *grain.Space, n int) error {
				if n == 1 {
					return errors.Join(increment(x)(s), increment(x)(s))
				}
				return increment(x)(s)
			}},
			"kernel": {other, func(s *grain.Space, n int) error {
				return grain.For(s, x.Range(), []func(int){func(i int) { x.Set(i, 1) }, func(i int) { x.Set(i, 2) }}[n])
			}},
			"field": {other, func(s *grain.Space, n int) error {
				return addTerms(s, x, []term{{parts: []float64{1}}, {sign: int8(n), parts: []float64{1}}})
			}},
			"element": {other, func(s *grain.Space, n int) error {
				return addTerms(s, x, []term{{parts: []float64{1}}, {parts: []float64{float64(n)}}})
			}},
			"inner count": {`launch 2 ("loop")`, func(s *grain.Space, n int) error { return grain.Repeat(s, 2+n, increment(x)) }},
			"inner stop":  {`launch 2 ("loop")`, func(s *grain.Space, n int) error { return grain.RepeatUntil(s, stops.Index(0, n), 2, increment(x)) }},
		}
		if s.IsHost() {
			wrapped := [2]vector{grain.Wrap1(make([]float64, 2)), grain.Wrap1(make([]float64, 2))}
			mistakes["wrapped"] = mistake{`launch 1 ("step")`, func(s *grain.Space, n int) error { return step(s, wrapped[n], wrapped[1-n], 1, 1) }}
		}
		for name, m := range mistakes {
			t.Run(name, func(t *testing.T) {
				n := 1
				body := func(s *grain.Space) error { n = 1 - n; return m.turn(s, n) }
				for _, loop := range []launches{
					func(s *grain.Space) error { return grain.Repeat(s, 2, body) },
					func(s *grain.Space) error { return grain.RepeatUntil(s, stop, 9, body) },
					func(s *grain.Space) error {
						return grain.Repeat(s, 5, func(s *grain.Space) error { return grain.Repeat(s, 2, body) })
					},
				} {
					_, err := record(s, loop)
					refused(t, err, m.want)
				}
			})
		}
	})
}

// Each turn has new captures, temporaries and workspaces, and does the same with them.
func TestTurnsThatAgree(t *testing.T) {
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		x, y, sum := zeros(s, "x", 2), zeros(s, "y", 2), zeros(s, "sum", 1)
		turn := func(s *grain.Space) error {
			spare, release, err := grain.NewTemporary[float64](s, "spare", 2)
			defer release()
			for range 2 {
				err = errors.Join(err, step(s, spare, x, 1, 0), step(s, y, spare, 1, 1), grain.Discard(s, spare))
				x, y = y, x
			}
			return errors.Join(err, addTerms(s, x, []term{{1, []float64{3}, fmt.Sprint(100)}, {-1, []float64{5}, fmt.Sprint(200)}}),
				grain.ReduceInto(s, x.Range(), grain.Sum[float64](), sum.Index(0, 0), x.At))
		}
		run := prepare(func(s *grain.Space) error {
			return grain.Repeat(s, 2, func(s *grain.Space) error { return errors.Join(grain.Repeat(s, 3, turn), turn(s)) })
		})
		check(t, errors.Join(run(), run()))
		holds(t, x, 16*5, 16*-3)
		holds(t, sum, 16*2)
	})
}

func TestTurnsAgreeAfterEviction(t *testing.T) {
	defer plan.MaxPlans.Store(plan.MaxPlans.Swap(1))
	s := must(grain.Open("serial"))
	defer s.Close()
	x := zeros(s, "x", 1)
	check(t, must(record(s, func(s *grain.Space) error {
		return grain.Repeat(s, 3, func(s *grain.Space) error {
			return errors.Join(grain.For(s, x.Range(), func(i int) { *x.Ptr(i) += 1 }), grain.For(s, x.Range(), func(i int) { *x.Ptr(i) *= 2 }))
		})
	})).Replay())
	holds(t, x, 14)
}

func TestLoopAfterAPanickingTurn(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		x, calls := zeros(s, "x", 1), 0
		check(t, must(record(s, func(s *grain.Space) error {
			func() {
				defer func() { recover() }()
				grain.Repeat(s, 9, func(s *grain.Space) error {
					if calls++; calls == 2 {
						panic("in the second turn")
					}
					return increment(x)(s)
				})
			}()
			return grain.Repeat(s, 10, increment(x))
		})).Replay())
		holds(t, x, 11)
	})
}
