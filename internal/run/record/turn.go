package record

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/grainhpc/grain/internal/kernel/strided"
)

// A turnCheck finds a loop whose body makes other launches in its second turn than in its first, which a replay would not.
// The second call of a body records nothing. The loops inside it have been checked, and so call theirs once.
type turnCheck struct {
	depth  int  // of the loops that are being recorded
	second bool // one of them is in its second turn

	// These are since the outermost loop began.
	digests     []digest
	temporaries []strided.Window

	reusable []strided.Window // the temporaries of the first turn that the second has not yet asked for
}

// A digest stands for a launch, or for the end of a loop.
type digest struct {
	label string
	hash  uint64
}

var seed = maphash.MakeSeed()

func (c *turnCheck) add(label string, hash uint64) {
	c.digests = append(c.digests, digest{label, hash})
}

// addLoop adds the digest of a loop whose body has been called.
func (c *turnCheck) addLoop(start mark, turns int, stop *strided.Window) {
	flag := cmp.Or(stop, new(strided.Window)).Data
	c.add("loop", maphash.Comparable(seed, [3]int{len(c.digests) - start.digests, turns, int(uintptr(flag))}))
}

func (c *turnCheck) leaveLoop() error {
	if c.depth--; c.depth == 0 {
		*c = turnCheck{}
	}
	return nil
}

// checkSecondTurn calls body again, and returns an error unless its launches are the same as those since start.
// The caller does not hold the stream.
func (r *Recorder) checkSecondTurn(start mark, body func() error) error {
	c := &r.turns
	var entries, digests int
	err := r.hold(func() error {
		entries, digests = len(r.entries), len(c.digests)
		c.second, c.reusable = true, slices.Clone(c.temporaries[start.temporaries:])
		return nil
	})
	if err != nil {
		return err
	}
	defer r.hold(func() error { // Clearings and discards are still added as entries.
		r.entries, c.digests, c.second, c.reusable = r.entries[:entries], c.digests[:digests], false, nil
		return nil
	})
	if err := body(); err != nil {
		return err
	}
	return r.hold(func() error {
		if difference := compareTurns(c.digests[start.digests:digests], c.digests[digests:]); difference != "" {
			return fmt.Errorf("grain: a recorded loop repeats its first turn, but %s: its body must leave Go's variables as it found them, "+
				"so swap views an even number of times, keep what changes in a view, and make random generators outside it", difference)
		}
		return nil
	})
}

// compareTurns says how the second differs from the first, or returns "".
func compareTurns(first, second []digest) string {
	for i := range min(len(first), len(second)) {
		if first[i].hash == second[i].hash {
			continue
		}
		name := fmt.Sprint("launch ", i+1)
		if first[i].label != "" {
			name += fmt.Sprintf(" (%q)", first[i].label)
		}
		return name + " has another kernel, other views or other values in the second"
	}
	if len(first) != len(second) {
		return fmt.Sprintf("the number of launches is %d in that and %d in the second", len(first), len(second))
	}
	return ""
}

// Temporary gives a block to w, which is contiguous and only for the recording's use. That comes from allocate,
// but a loop's second turn gets what the first did, so that its launches are the same. The caller does not hold the stream, and nor does allocate.
func (r *Recorder) Temporary(label string, w *strided.Window, allocate func() error) error {
	c := &r.turns
	err := r.hold(func() error {
		same := func(old strided.Window) bool {
			return old.Block.Name() == label && old.Size == w.Size && old.Shape == w.Shape
		}
		if i := slices.IndexFunc(c.reusable, same); i >= 0 {
			*w = c.reusable[i]
			c.reusable = slices.Delete(c.reusable, i, i+1)
		}
		return nil
	})
	if err != nil || w.Block != nil {
		return err
	}
	if err := allocate(); err != nil {
		return err
	}
	return r.hold(func() error {
		r.adopt(w.Block)
		if c.depth > 0 && !c.second {
			c.temporaries = append(c.temporaries, *w)
		}
		return nil
	})
}
