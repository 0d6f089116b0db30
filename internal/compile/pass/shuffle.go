package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// shuffle returns the vector whose lanes come from several others. Pairs of those are permuted, and the results only blended.
func shuffle(b *kir.Builder, width int, vectors []*kir.Value, source func(lane int) (vector, from int)) (all *kir.Value) {
	for k := 0; k < len(vectors); k += 2 {
		used := false
		inPair := func(lane int) bool { n, _ := source(lane); return n&^1 == k }
		pair := permute(b, width, vectors[k], vectors[min(k+1, len(vectors)-1)], func(lane int) int {
			if n, from := source(lane); inPair(lane) {
				used = true
				return n&1*width + from
			}
			return lane
		})
		switch {
		case !used:
		case all == nil:
			all = pair
		default:
			all = permute(b, width, all, pair, func(lane int) int {
				if inPair(lane) {
					return width + lane
				}
				return lane
			})
		}
	}
	return all
}

// permute returns the vector of the given lanes, among those of x and then y.
func permute(b *kir.Builder, width int, x, y *kir.Value, source func(lane int) int) *kir.Value {
	order := make([]byte, width)
	for lane := range order {
		order[lane] = byte(source(lane))
	}
	return b.Pure(kir.Permute, x.Type, kir.Permutation(order), x, y)
}
