package sorting

// tuning holds the sizes that change only the speed of a sort.
type tuning struct {
	// The host's radix sort splits its keys until a part has at most bucket of them, which one worker then sorts in its cache.
	bucket int

	// A device sorts up to this many keys by merging, which then takes fewer launches.
	fewKeys int

	// One launch of a device's radix sort takes at most this many keys, so that its counts fit beside their flags.
	portion int

	// The shapes of a device's teams. Zero leaves them to the sizes of the keys and values.
	sweep, block, merge shape
}

var tuned = tuning{bucket: 1 << 16, fewKeys: 1 << 13, portion: countMask}

// A shape says how a team holds a tile: each of its threads has items elements in registers.
type shape struct {
	threads, items int
	resident       int // teams that should fit on a multiprocessor
}

// maxItems bounds the items of a shape.
const maxItems = 24

func (h shape) tile() int { return h.threads * h.items }

// sweepShape returns the shape of a radix pass over pairs of that many bytes. It has a thread for each value of a digit.
// Like those of mergeShapes, it was the fastest for the sort rows of the benchmarks on an H200.
func (t tuning) sweepShape(bytes int) shape {
	if t.sweep != (shape{}) {
		return t.sweep
	}
	if bytes <= 8 {
		return shape{384, 20, 2}
	}
	return shape{256, min(20, 256/bytes), 3}
}

// mergeShapes returns the shapes that sort tiles and merge them, for keys of that many bytes. The second tile divides the first.
// With an odd number of items, threads that each go through their own do not meet in a bank of the scratch.
func (t tuning) mergeShapes(bytes int) (block, merge shape) {
	if t.block != (shape{}) {
		return t.block, t.merge
	}
	items := min(15, 72/max(bytes, 1)) | 1
	return shape{512, items, 2}, shape{256, items, 5}
}

// overflows reports whether a shape should shrink, to keep that many bytes of scratch in fast memory. Spaces without warps
// keep their shapes and let it spill, since the kernels that are baked on one of them must serve the others.
func (s Sorter) overflows(bytes int) bool { return s.has.WarpSize > 1 && bytes > s.has.ScratchBytes }

// isModest reports whether the space has no warps and little scratch. Its threads then take few items, which fit there. A sweep
// without warps also has three barriers for each item, and Mesa's compiler for CPUs takes about a minute over those of twenty.
func (s Sorter) isModest() bool { return s.has.WarpSize == 1 && s.has.ScratchBytes < 32<<10 }

// modestItems is odd, like the items of mergeShapes.
const modestItems = 3

// fittedSweepShape is sweepShape within the threads and the fast scratch of the space's teams.
func (s Sorter) fittedSweepShape(bytes int) shape {
	h := s.sweepShape(bytes)
	if s.isModest() {
		h.items = min(h.items, modestItems)
	}
	if h.threads > s.has.TeamThreads {
		h.threads = radix
	}
	for h.items > 1 && s.overflows(sweepScratch(h, bytes)) {
		h.items--
	}
	return h
}

// fittedMergeShapes is the same for mergeShapes. Halving keeps the ratio of the tiles a power of two.
func (s Sorter) fittedMergeShapes(bytes int) (block, merge shape) {
	block, merge = s.mergeShapes(bytes)
	if s.isModest() && block.items == merge.items {
		block.items = min(block.items, modestItems)
		merge.items = block.items
	}
	for block.threads > s.has.TeamThreads || block.threads > warpSize && s.overflows(mergeScratch(block, bytes)) {
		block.threads /= 2
	}
	for merge.threads > s.has.TeamThreads || merge.tile() > block.tile() {
		merge.threads /= 2
	}
	return block, merge
}

// segmentShape returns the size of a team, and how many segments it takes, for segments of that mean length.
// Each shape compiles its own kernel, so there are few.
func (s Sorter) segmentShape(mean int) (threads, batch int) {
	switch {
	case !s.device:
		return 1, 1
	case mean <= fewToInsert:
		return 32, 32
	case mean <= 512:
		return 32, 1
	}
	return min(256, s.has.TeamThreads), 1
}
