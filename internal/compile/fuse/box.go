package fuse

// Axes is the number that a grid has. One that it does not use has a single cell.
const Axes = 3

// A Point is a cell of a grid, or a step between two.
type Point [Axes]int

// Plus returns p + q.
func (p Point) Plus(q Point) Point { return Point{p[0] + q[0], p[1] + q[1], p[2] + q[2]} }

// Minus returns p - q.
func (p Point) Minus(q Point) Point { return Point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

// Dot returns the sum of the products of the coordinates.
func (p Point) Dot(q Point) int { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }

// A Box is the cells from Lo up to Hi, which is not among them.
type Box struct{ Lo, Hi Point }

// Extents returns the number of cells along each axis.
func (b Box) Extents() Point { return b.Hi.Minus(b.Lo) }

// Cells counts them.
func (b Box) Cells() int {
	e := b.Extents()
	return max(e[0], 0) * max(e[1], 0) * max(e[2], 0)
}

// Moved returns b, some way further on.
func (b Box) Moved(by Point) Box { return Box{b.Lo.Plus(by), b.Hi.Plus(by)} }

// Holds reports whether all the cells of c are in b.
func (b Box) Holds(c Box) bool { return c.Cells() == 0 || b.Meet(c) == c }

// Meet returns the cells that are in both.
func (b Box) Meet(c Box) Box {
	for a := range Axes {
		b.Lo[a], b.Hi[a] = max(b.Lo[a], c.Lo[a]), min(b.Hi[a], c.Hi[a])
	}
	return b
}

// Hull returns the smallest box that holds both.
func (b Box) Hull(c Box) Box {
	switch {
	case b.Cells() == 0:
		return c
	case c.Cells() == 0:
		return b
	}
	for a := range Axes {
		b.Lo[a], b.Hi[a] = min(b.Lo[a], c.Lo[a]), max(b.Hi[a], c.Hi[a])
	}
	return b
}

// A Cells is a union of boxes.
type Cells []Box

// With returns the union with one more, in which no two together make a box. It leaves c as it was.
func (c Cells) With(b Box) Cells {
	for i, other := range c {
		if hull := b.Hull(other); hull.Cells() == b.Cells()+other.Cells()-b.Meet(other).Cells() {
			return append(c[:i:i], c[i+1:]...).With(hull)
		}
	}
	return append(c[:len(c):len(c)], b)
}

// Hull returns the smallest box that holds them all.
func (c Cells) Hull() (hull Box) {
	for _, b := range c {
		hull = hull.Hull(b)
	}
	return hull
}
