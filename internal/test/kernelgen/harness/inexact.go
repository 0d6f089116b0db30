package harness

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"github.com/grainhpc/grain"
)

// compare prints a digest of the results of an inexact kernel, and counts a mismatch unless it is the same on all the streams.
func (t *tally) compare(k Kernel, streams []*grain.Space) {
	settings := k.settings()
	first, failing, err := k.digest(streams[0], settings)
	for _, s := range streams[1:] {
		other, _, otherErr := k.digest(s, settings)
		if err = errors.Join(err, otherErr); other != first {
			err = errors.Join(err, fmt.Errorf("%s has %x", s.Name(), other))
		}
	}
	t.Lock()
	defer t.Unlock()
	fmt.Printf("kernel %d: %x\n", k.Seed, first)
	if err != nil {
		fmt.Printf("MISMATCH in kernel %d: %v\n", k.Seed, err)
		t.mismatches++
	}
	t.kernels, t.launches, t.failing = t.kernels+1, t.launches+len(settings), t.failing+failing
}

// settings returns launches that mostly stay inside the views. Plain Go cannot help to find those, since its bits differ between machines.
func (k Kernel) settings() (all []Setting) {
	r := rand.New(rand.NewPCG(k.Seed, 2))
	for _, layout := range []grain.Layout{grain.LayoutRight, grain.LayoutLeft} {
		set := Setting{Columns: 1, Width: 3, Stride: 1, Layout: layout, Shift: 2, Wild: r.Int(), Turns: 1 + r.IntN(40), Period: 7 + r.IntN(60)}
		if set.Height = 70 + r.IntN(200); k.For2 != nil {
			set.Height, set.Columns = set.Height/10+8, 9+r.IntN(60)
		}
		set.Lo, set.Hi, set.Extent = 4, set.Height-4, 3*set.Height*set.Columns+300
		all = append(all, set)
	}
	return all
}

// digest returns one of all that k writes in some launches, and how many of those fail. Of a failure it takes only that there is one.
func (k Kernel) digest(s *grain.Space, settings []Setting) (digest uint64, failing int, _ error) {
	c, hash := newClosure(k, s), fnv.New64a()
	defer c.fixture.release()
	for _, set := range settings {
		c.prepare(set)
		sum, err := c.launchAll()
		if _, failed := errors.AsType[*grain.KernelError](err); failed {
			failing++
		} else if err != nil {
			return 0, 0, err
		} else {
			for _, out := range c.outputs(sum) {
				fmt.Fprint(hash, out.bits)
			}
		}
		fmt.Fprint(hash, failing)
	}
	return hash.Sum64(), failing, nil
}
