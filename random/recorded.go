package random

import "github.com/grainhpc/grain"

// record is the fill of a window with n draws, from wherever each replay finds g. The positions of its parts count from there.
func (f filler[T]) record(w grain.Window, g *Philox, words, n uint64, launch func(filler[T], stream, part) error) error {
	state, err := grain.RecordVariable(f.s, "random generator", g)
	if err != nil {
		return err
	}
	f.state = state
	for p := range (part{window: w, axes: axesOf(w, int(words))}).pieces() {
		if err := launch(f, stream{}, p); err != nil {
			return err
		}
	}
	return grain.For(f.s, grain.Range(0, 1).Label(f.op), func(int) { state.Ptr().skipDraws(n, words) })
}

// fillRecorded is fillPoints for lines that may start anywhere in a block. A point takes one of the blocks
// that its line may reach, and sets those of the block's draws that are in the line.
func fillRecorded[T any, G group[T], P [3]int | [maxRank]int](f filler[T], p part, shape, step P, set func(P, T)) error {
	var sample G
	value, state, first := f.value, f.state, p.first
	length, blocks := shape[len(shape)-1], shape
	blocks[len(blocks)-1] = (length+len(sample)-2)/len(sample) + 1
	return forPoints(f.s, f.op, blocks, func(i P) {
		var g G
		last, words := len(i)-1, uint64(blockWords/len(g))
		n := i[last]
		i[last] = 0
		start := state.Ptr().aligned(words) + first + wordsBefore(i, step)
		g = draw[T, G](value, state.Ptr().stream, (start/blockWords+uint64(n))&lastBlock)
		for k := 0; k < len(g); k++ {
			if at := n*len(g) + k - int(start%blockWords/words); 0 <= at && at < length {
				i[last] = at
				set(i, g[k])
			}
		}
	})
}
