package levels

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// NewEntry returns the entry for one to three extents. [Build] refuses one that was given any other number.
func NewEntry(id ID, static bool, extents []int) Entry {
	xyz := [3]int{1, 1, 1}
	copy(xyz[:], extents)
	return Entry{id: id, static: static, malformed: len(extents) < 1 || len(extents) > 3, dims: Dim3{xyz[0], xyz[1], xyz[2]}}
}

// Build stacks entries, listed top-down or bottom-up, on unit. A zero unit stands for the bottom level's default.
// It may reorder entries.
func Build(unit ID, entries []Entry) (Stack, error) {
	if err := checkEntries(entries); err != nil {
		return Stack{}, err
	}
	s, err := topDown(unit, entries)
	if err == nil {
		return s, nil
	}
	listedInOrder := checkOrder(entries) == nil
	slices.Reverse(entries)
	if s, reversedErr := topDown(unit, entries); reversedErr == nil || !listedInOrder && checkOrder(entries) == nil {
		return s, reversedErr
	}
	return Stack{}, err
}

// Add returns s with e on top, or else with e at the bottom and the default unit of e.
func (s Stack) Add(e Entry) (Stack, error) {
	if s.n == 0 {
		return Build(0, []Entry{e})
	}
	old := s.entries[:s.n]
	onTop := slices.Concat([]Entry{e}, old)
	if err := checkEntries(onTop); err != nil {
		return Stack{}, err
	}
	top, bottom := old[0].id, old[s.n-1].id
	switch {
	case e.id.sitsOn(top):
		return topDown(s.unit, onTop)
	case bottom.sitsOn(e.id):
		return topDown(0, slices.Concat(old, []Entry{e}))
	}
	return Stack{}, fmt.Errorf("hier: %v can sit neither directly above %v nor directly below %v", e.id, top, bottom)
}

// checkEntries makes the checks that do not depend on order.
func checkEntries(entries []Entry) error {
	if len(entries) == 0 {
		return errors.New("hier: a hierarchy needs at least one level")
	}
	if len(entries) > Max {
		return fmt.Errorf("hier: %d levels, but a hierarchy has at most %d", len(entries), Max)
	}
	count := 1
	for j, e := range entries {
		switch {
		case e.id == 0:
			return errors.New("hier: extents were given for the zero Level")
		case e.malformed:
			return fmt.Errorf("hier: level %v needs one to three extents", e.id)
		case slices.ContainsFunc(entries[:j], func(earlier Entry) bool { return earlier.id == e.id }):
			return fmt.Errorf("hier: level %v is repeated", e.id)
		}
		for _, n := range []int{e.dims.X, e.dims.Y, e.dims.Z} {
			if n < 0 {
				return fmt.Errorf("hier: level %v has a negative extent: %v", e.id, e.dims)
			}
			// An empty level must not hide an overflow in a query that leaves it out.
			n = max(n, 1)
			if count > math.MaxInt/n {
				return fmt.Errorf("hier: the count overflows an int at %v", e)
			}
			count *= n
		}
	}
	return nil
}

func checkOrder(entries []Entry) error {
	for j, e := range entries[1:] {
		if upper := entries[j].id; !upper.sitsOn(e.id) {
			return fmt.Errorf("hier: %v cannot sit directly above %v; list levels top-down, or exactly reversed", upper, e.id)
		}
	}
	return nil
}

func topDown(unit ID, entries []Entry) (Stack, error) {
	if err := checkOrder(entries); err != nil {
		return Stack{}, err
	}
	bottom := entries[len(entries)-1].id
	if unit == 0 {
		below := bottom.definition().below
		if len(below) == 0 {
			return Stack{}, fmt.Errorf("hier: level %v is at the bottom, but names nothing below it to count", bottom)
		}
		unit = below[0]
	}
	s := Stack{n: len(entries), unit: unit}
	copy(s.entries[:], entries)
	if s.Has(unit) {
		return Stack{}, fmt.Errorf("hier: level %v is repeated as the unit", unit)
	}
	if !bottom.sitsOn(unit) {
		return Stack{}, fmt.Errorf("hier: %v cannot sit directly above the unit, %v", bottom, unit)
	}
	return s, nil
}

// Launchable returns why no device could launch s, or nil. A device's limits are for its launch to check.
func (s Stack) Launchable() error {
	switch {
	case s.n == 0:
		return errors.New("the zero Hierarchy cannot be launched")
	case s.unit != Thread:
		return fmt.Errorf("%v is a fragment: only a hierarchy of threads can be launched", s)
	case !s.Has(Block):
		return fmt.Errorf("%v has no block level, which a launch needs", s)
	case s.find(Grid) > 0:
		return fmt.Errorf("%v has a level above the grid, and a launch is one grid", s)
	case s.find(Cluster) > s.find(Block):
		return fmt.Errorf("%v has its cluster below its block", s)
	}
	return nil
}

// String returns, for example, "(4,2,1)".
func (d Dim3) String() string { return fmt.Sprintf("(%d,%d,%d)", d.X, d.Y, d.Z) }

// String returns, for example, "static block(256,1,1)".
func (e Entry) String() string {
	if e.static {
		return fmt.Sprintf("static %v%v", e.id, e.dims)
	}
	return fmt.Sprintf("%v%v", e.id, e.dims)
}

// String returns, for example, "grid(4,1,1) > static block(256,1,1) > thread".
func (s Stack) String() string {
	var b strings.Builder
	for _, e := range s.entries[:s.n] {
		fmt.Fprintf(&b, "%v > ", e)
	}
	return b.String() + s.unit.String()
}
