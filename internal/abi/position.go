package abi

// Position returns the name, within its package, of the function whose code starts at entry, and where its func keyword is.
func Position(entry uintptr) (name, file string, line int) {
	s := symbolAt(entry)
	return s.name, s.file, s.line
}
