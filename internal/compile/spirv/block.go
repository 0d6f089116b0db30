package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// This file writes SPIR-V's structured constructs, around code that callers emit.

func (f *function) newLabel(name string) spv.ID { return f.Name(f.NewID(), name) }

// label starts a block.
func (f *function) label(id spv.ID) {
	f.out.Define(spv.OpLabel, 0, id)
	f.ended = false
}

// end writes the last instruction of a block, unless that has one.
func (f *function) end(op spv.Op, operands ...spv.Operand) {
	if !f.ended {
		f.emit(op, operands...)
	}
	f.ended = true
}

// merge starts the block that follows a construct, which is needed even if control never gets there.
func (f *function) merge(id spv.ID, reached bool) {
	if f.label(id); !reached {
		f.end(spv.OpUnreachable)
	}
}

// branch writes a selection. Either arm may be nil. The weights, if there are any, say how often each is taken.
func (f *function) branch(c spv.ID, then, otherwise func(), weights ...spv.Operand) {
	end := f.newLabel("end")
	arms, starts, reached := [...]func(){then, otherwise}, [...]spv.ID{end, end}, false
	for i, name := range [...]string{"then", "else"} {
		if arms[i] != nil {
			starts[i] = f.newLabel(name)
		}
	}
	f.emit(spv.OpSelectionMerge, end, spv.SelectionControlNone)
	f.end(spv.OpBranchConditional, append([]spv.Operand{c, starts[0], starts[1]}, weights...)...)
	for i, arm := range arms {
		if arm == nil {
			reached = true
			continue
		}
		f.label(starts[i])
		arm()
		reached = reached || !f.ended
		f.end(spv.OpBranch, end)
	}
	f.merge(end, reached)
}

// seldom are the weights of a selection whose condition seldom holds.
var seldom = []spv.Operand{spv.Word(1), spv.Word(1000)}

// either returns the result of the first function if c holds, and else that of the second. Only that one's code runs.
func (f *function) either(t kir.Type, c spv.ID, then, otherwise func() spv.ID) spv.ID {
	result := f.variable(f.typ(t))
	f.branch(c, func() { f.set(result, then()) }, func() { f.set(result, otherwise()) })
	return f.get(t, result)
}

// cycle writes a loop, which its body leaves by a branch to end. The caller starts that block.
func (f *function) cycle(end spv.ID, control spv.LoopControl, body func()) {
	head, start, again := f.newLabel("loop"), f.newLabel("body"), f.newLabel("again")
	f.end(spv.OpBranch, head)
	f.label(head)
	f.emit(spv.OpLoopMerge, end, again, control)
	f.end(spv.OpBranch, start)
	f.label(start)
	body()
	f.end(spv.OpBranch, again)
	f.label(again)
	f.end(spv.OpBranch, head)
}

// until repeats some code until the Bool that it returns holds. All that it has computed can be used afterwards.
func (f *function) until(body func() (done spv.ID)) {
	end := f.newLabel("end")
	f.cycle(end, spv.LoopControlDontUnroll, func() { f.branch(body(), func() { f.end(spv.OpBranch, end) }, nil) })
	f.label(end)
}
