package main

import (
	"cmp"
	"iter"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

const (
	// reach is beyond the cutoff, so that a list serves for some steps.
	reach = 2.8
	// firstCapacity has room for the 78 neighbours in the crystal. Some atoms of the liquid have more.
	firstCapacity = 80
)

// A neighborList holds the atoms that were within reach of each, when it was built. To find them it cuts the box into
// cells at least that wide, and looks in the 27 around an atom.
type neighborList struct {
	space *grain.Space
	box   box
	side  int // in cells

	count grain.View1[int32]
	atoms grain.View2[int32] // (i, k) is neighbour k of atom i; in the space's layout, a GPU's loads coalesce

	cell  grain.View1[int32] // of each atom
	order grain.View1[int]
	start grain.View1[int32] // the atoms of cell c are those from start[c] up to start[c+1]
}

func newNeighborList(space *grain.Space, b box, atoms int) (*neighborList, error) {
	side := int(b.length / reach)
	l := &neighborList{space: space, box: b, side: side}
	var errs [5]error
	l.count, errs[0] = grain.NewView1[int32](space, "neighbor count", atoms)
	l.atoms, errs[1] = grain.NewView2[int32](space, "neighbors", atoms, firstCapacity, space.Layout())
	l.cell, errs[2] = grain.NewView1[int32](space, "cell", atoms)
	l.order, errs[3] = grain.NewView1[int](space, "order", atoms)
	l.start, errs[4] = grain.NewView1[int32](space, "start", side*side*side+1)
	return l, cmp.Or(errs[:]...)
}

// of yields the neighbours of atom i, in a kernel.
func (l *neighborList) of(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := range int(l.count.At(i)) {
			if !yield(int(l.atoms.At(i, k))) {
				return
			}
		}
	}
}

// rebuild sorts the atoms by cell, which keeps neighbours near each other in memory, and lists them afresh.
func (l *neighborList) rebuild(position, velocity grain.View1[vector]) error {
	if err := l.sort(position, velocity); err != nil {
		return err
	}
	for {
		most, err := l.search(position)
		if err != nil || most <= l.atoms.Extent(1) {
			return err
		}
		l.atoms.Free()
		if l.atoms, err = grain.NewView2[int32](l.space, "neighbors", position.Len(), most+most/8, l.space.Layout()); err != nil {
			return err
		}
	}
}

// coordinates returns those of the cell that holds x. Rounding may have left x just outside the box.
func (l *neighborList) coordinates(x vector) (c [3]int) {
	for d := range c {
		c[d] = min(int(x[d]*l.box.inverse*float64(l.side)), l.side-1)
	}
	return c
}

// index returns the number of a cell, whose coordinates may be one step outside the box.
func (l *neighborList) index(c [3]int) (index int) {
	for _, x := range c {
		switch x {
		case -1:
			x = l.side - 1
		case l.side:
			x = 0
		}
		index = index*l.side + x
	}
	return index
}

func (l *neighborList) sort(position, velocity grain.View1[vector]) error {
	err := cmp.Or(
		grain.For(l.space, position.Range().Label("cell"), func(i int) {
			x := l.box.wrap(position.At(i))
			position.Set(i, x)
			l.cell.Set(i, int32(l.index(l.coordinates(x))))
		}),
		algo.ArgSort(l.space, l.cell, l.order),
		algo.Permute(l.space, position, l.order),
		algo.Permute(l.space, velocity, l.order),
		algo.HistogramFunc(l.space, l.start, l.cell, func(c int32) int { return int(c) }),
	)
	if err != nil {
		return err
	}
	_, err = algo.ExclusiveScan(l.space, l.start, l.start, grain.Sum[int32]())
	return err
}

// search lists as many neighbours as there is room for, and returns the most that an atom has.
func (l *neighborList) search(position grain.View1[vector]) (int, error) {
	return grain.Reduce(l.space, position.Range().Label("search"), grain.Max[int](), func(i int) (count int) {
		x := position.At(i)
		home := l.coordinates(x)
		for k := range 27 {
			cell := l.index([3]int{home[0] + k/9 - 1, home[1] + k/3%3 - 1, home[2] + k%3 - 1})
			for j, end := l.start.At(cell), l.start.At(cell+1); j < end; j++ {
				if l.box.between(x, position.At(int(j))).square() <= reach*reach && int(j) != i {
					if count < l.atoms.Extent(1) {
						l.atoms.Set(i, count, j)
					}
					count++
				}
			}
		}
		l.count.Set(i, int32(count))
		return count
	})
}
