package levels

// Kinds returns s, having passed through constant whether each level is static. A kernel calls it before [Stack.Constant]:
// the compiler fixes only what it reads from the launch as it is, and not an int that is computed from a bool.
func (s Stack) Kinds(constant func(bool) bool) Stack {
	for j := range Max {
		s.entries[j].static = constant(s.entries[j].static)
	}
	return s
}
