package analysis

import "github.com/grainhpc/grain/internal/compile/kir"

// Narrowable reports whether the op gives the same in 32 bits, where its operands and its result fit.
func Narrowable(op kir.Op) bool {
	switch op {
	case kir.Param, kir.Builtin, kir.Within, kir.Phi, kir.Select,
		kir.Add, kir.Sub, kir.Mul, kir.Neg, kir.And, kir.Or, kir.Xor, kir.Shl, kir.Shr, kir.Min, kir.Max:
		return true
	}
	return op.Compares() || Divisions(op)
}

// Divisions are all that a CPU does faster in 32 bits.
func Divisions(op kir.Op) bool {
	return op == kir.Div || op == kir.Rem || op == kir.Quo || op == kir.Mod
}

// Everything is faster in 32 bits on a GPU, whose integer units have no more.
func Everything(kir.Op) bool { return true }
