package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/exact"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A TeamValue is the body of a Reduce over a league.
type TeamValue[T any] interface{ At(t Team) T }

// A TeamContribution is the body of a ReduceArray over a league.
type TeamContribution[T any] interface{ Into(t Team, acc []T) }

// ReduceTeams queues the join of body's values on the threads of l.
//
// The team's size is part of the order of the joins. So Auto follows the scratch and the bounds, but not the registers.
func ReduceTeams[T any](s *launch.Batch, l *League, out *Outcome[T], body TeamValue[T]) error {
	info := s.Info()
	if err := l.checkSize(info); err != nil {
		return err
	}
	g := newLeague(info, l)
	p := teamPlan{League: l, info: info, kernel: &g}
	var err error
	if p.needs, err = inspect(s, l.Label, &teamReduceProbe[T]{g, body}); err != nil {
		return err
	}
	if err := p.shape(func(threads int) int { return reducerShared(info, &out.Reducer, threads) }); err != nil {
		return err
	}
	if l.Teams == 0 {
		return out.DeliverEmpty(s, l.Label)
	}
	if out.Exact != nil {
		k := teamExactKernel[T]{out: *out, body: body}
		grid, err := planCombiner(s, &p, &k.combiner, ExactOp{}, unlimited)
		if err != nil {
			return err
		}
		k.league = g
		return launch.Run(s, l.Label, &k, grid)
	}
	k := teamReduceKernel[T]{out: *out, body: body}
	grid, err := planCombiner(s, &p, &k.combiner, out.Op, out.longestChain(info, &p.needs.profile))
	if err != nil {
		return err
	}
	k.league = g
	return launch.Run(s, l.Label, &k, grid)
}

// ReduceLimits returns the limits of [ReduceTeams].
func ReduceLimits[T any](s *launch.Batch, l *League, r *Reducer[T], body TeamValue[T]) (limits Limits, err error) {
	info := s.Info()
	if err := l.check(info); err != nil {
		return limits, err
	}
	g := newLeague(info, l)
	p := teamPlan{League: l, info: info, kernel: &g}
	if p.needs, err = inspect(s, l.Label, &teamReduceProbe[T]{g, body}); err != nil {
		return limits, err
	}
	taken := func(threads int) int { return reducerShared(info, r, threads) }
	p.recommend(taken)
	return p.limits(taken), nil
}

// reducerShared is the [front] of a reduction.
func reducerShared[T any](info *backend.Info, r *Reducer[T], threads int) int {
	p := combinerPad[T](info, threads)
	if r.Exact != nil {
		p = combinerPad[exact.Sum](info, threads)
	}
	return p.shared()
}

func planCombiner[A any](s *launch.Batch, p *teamPlan, c *Combiner[A], op Op[A], chain int) (grid backend.Grid, err error) {
	var shares int
	if p.info.Target.HasWorkers() {
		grid, shares = p.cutPieces(MostShares[A](p.info, p.fixedShares(), 1), chain)
	} else {
		grid = p.cutForDevice(MostShares[A](p.info, piecesFor(p.Teams, p.fixedGroups(), chain), p.threads()))
		shares = grid.Groups
	}
	c.rounds, c.pieces = chain != unlimited, p.kernel.shares
	if err := p.takePool(s, grid, combinerWorkspace[A](p.info, shares, grid.Threads)); err != nil {
		return grid, err
	}
	_, err = c.Plan(s, op, shares, grid.Threads, dealing(p.Dynamic))
	return grid, err
}

type teamReduceProbe[T any] struct {
	league league
	body   TeamValue[T]
}

func (k teamReduceProbe[T]) Run(t machine.Thread) { machine.Keep(k.body.At(k.league.sample(t))) }

type teamReduceKernel[T any] struct {
	league   league
	combiner Combiner[T]
	out      Outcome[T]
	body     TeamValue[T]
}

func (k teamReduceKernel[T]) Run(t machine.Thread) {
	k.combiner.Run(t, func(piece int) T {
		acc := k.out.Identity
		k.league.visit(t, piece, func(member Team) {
			// The body comes first: at its barriers the host's other threads change acc.
			if v := k.body.At(member); member.lane() == 0 {
				acc = k.out.join(acc, v, commutative)
			}
		})
		return acc
	}, func(total T) { k.out.Deliver(total) })
}

type teamExactKernel[T any] struct {
	league   league
	combiner Combiner[exact.Sum]
	out      Outcome[T]
	body     TeamValue[T]
}

func (k teamExactKernel[T]) Run(t machine.Thread) {
	k.combiner.Run(t, func(share int) (sum exact.Sum) {
		k.league.visit(t, share, func(member Team) {
			if v := k.body.At(member); member.lane() == 0 {
				sum.Add(k.out.Exact.Widen(v))
			}
		})
		return sum
	}, func(sum exact.Sum) { k.out.Deliver(k.out.Exact.Round(sum)) })
}

// ReduceArrayTeams queues the join, into each element of result, of what body contributes on the threads of l.
func ReduceArrayTeams[T any](s *launch.Batch, l *League, r *Reducer[T], result strided.Array[T, [1]int], body TeamContribution[T]) error {
	if widens(s, r) {
		return reduceArrayTeams(s, l, r, &wideSum, result, body)
	}
	return reduceArrayTeams(s, l, r, r, result, body)
}

func reduceArrayTeams[T, A any](s *launch.Batch, l *League, r *Reducer[T], held *Reducer[A], result strided.Array[T, [1]int], body TeamContribution[T]) error {
	info := s.Info()
	if err := l.checkSize(info); err != nil {
		return err
	}
	k := teamArrayKernel[T, A]{league: newLeague(info, l), bins: NewBins(info, r, held, result.Shape[0]), body: body}
	k.league.scalar = true // two lanes might contribute to the same element
	p := teamPlan{League: l, info: info, kernel: &k.league}
	var err error
	if p.needs, err = inspect(s, l.Label, &teamArrayProbe[T]{league: k.league, acc: probeAcc[T]{reducer: *r, length: k.bins.length}, body: body}); err != nil {
		return err
	}
	if err := p.shape(func(threads int) int { return k.bins.Shared(threads) }); err != nil {
		return err
	}
	if l.Teams > 0 {
		if err := k.launch(s, &p); err != nil {
			return err
		}
	}
	return k.bins.Finish(s, l.Label, result)
}

type teamArrayProbe[T any] struct {
	league league
	acc    probeAcc[T]
	body   TeamContribution[T]
}

func (k teamArrayProbe[T]) Run(t machine.Thread) {
	k.acc.run(func(acc []T) { k.body.Into(k.league.sample(t), acc) })
}

type teamArrayKernel[T, A any] struct {
	league league
	bins   Bins[T, A]
	body   TeamContribution[T]
}

func (k *teamArrayKernel[T, A]) launch(s *launch.Batch, p *teamPlan) error {
	var grid backend.Grid
	var shares int
	if copies, profile := k.bins.MostCopies(p.work()), &p.needs.profile; p.info.Target.HasWorkers() {
		shares = min(copies, p.fixedShares())
		grid, shares = p.cutPieces(shares, k.bins.longestPiece(p.info, profile, shares))
	} else {
		groups := k.bins.groupsFor(p.info, profile, p.Teams, p.mostResident()*p.info.Units)
		grid = p.cutForDevice(min(copies/p.threads(), groups))
		shares = grid.Groups
	}
	k.bins.Cut(shares, k.league.shares, grid.Threads)
	if err := p.takePool(s, grid, k.bins.workspace()); err != nil {
		return err
	}
	if err := k.bins.Start(s, p.Label, p.Dynamic); err != nil {
		return err
	}
	return launch.Run(s, p.Label, k, grid)
}

func (k teamArrayKernel[T, A]) Run(t machine.Thread) {
	k.bins.Run(t, func(piece int, acc []T) { k.league.visit(t, piece, func(member Team) { k.body.Into(member, acc) }) })
}
