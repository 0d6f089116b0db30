package levels

// Kinds returns s, having passed its levels through id, and whether each is static through flag. A kernel calls it
// before [Stack.Constant]: the compiler fixes only what it reads from the launch as it is, and not its conversion to an int.
func (s Stack) Kinds(id func(ID) ID, flag func(bool) bool) Stack {
	s.unit = id(s.unit)
	for j := range Max {
		s.entries[j].id, s.entries[j].static = id(s.entries[j].id), flag(s.entries[j].static)
	}
	return s
}
