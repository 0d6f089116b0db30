package tables

type Table struct {
	Scale int
	rows  map[int]int
}

// Find cannot run in a kernel.
func (t *Table) Find(key int) int {
	return t.rows[key]
}

// Scaled can.
func (t *Table) Scaled(x int) int { return t.Scale * x }
