package mach

import "slices"

// prune drops the instructions whose results are not used. It then makes a load that has one use a memory operand of that.
func (f *function) prune() {
	uses := make([]int32, len(f.vars))
	use := func(r Reg) {
		if r.isVariable() {
			uses[r-firstVariable]++
		}
	}
	for _, b := range slices.Backward(f.blocks) {
		for _, r := range b.args {
			use(r)
		}
		needed := len(b.succs) == 2 // whether the next instruction is
		for i := len(b.insts) - 1; i >= 0; i-- {
			in := &b.insts[i]
			needed = in.Traits&Effect != 0 || in.Traits&Serves != 0 && needed || in.Dst.isVariable() && uses[in.Dst-firstVariable] > 0
			if !needed && in.Op != release {
				in.Op = nil
				continue
			}
			for _, r := range in.inputs() {
				use(*r)
			}
		}
	}
	f.foldLoads(uses)
	for _, b := range f.blocks {
		b.insts = slices.DeleteFunc(b.insts, func(in Inst) bool { return in.Op == nil })
	}
}

// foldLoads moves a load only within an epoch: a stretch of code with no effect and no meeting of paths.
func (f *function) foldLoads(uses []int32) {
	type load struct {
		*Inst
		epoch int
	}
	loads, epochs := make([]load, len(f.vars)), 0
	atEnd := make(map[*Block]int, len(f.blocks))
	for _, b := range f.blocks {
		epochs++
		epoch := epochs
		if len(b.preds) == 1 && !b.isHeader() {
			epoch = atEnd[b.preds[0]]
		}
		for i := range b.insts {
			in := &b.insts[i]
			if in.Op == nil {
				continue
			}
			for j, r := range in.Src {
				if !r.isVariable() || uses[r-firstVariable] != 1 || !in.mayFold(j) {
					continue
				}
				if l := loads[r-firstVariable]; l.epoch == epoch && in.Bytes <= l.Bytes {
					in.fold(j, l.Mem)
					l.Op = nil
				}
			}
			if in.Traits&Effect != 0 {
				epochs++
				epoch = epochs
			} else if in.Traits&Loads != 0 {
				loads[in.Dst-firstVariable] = load{in, epoch}
			}
		}
		atEnd[b] = epoch
	}
}
