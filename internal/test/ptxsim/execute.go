package ptxsim

import "fmt"

// A state says what a thread waits for.
type state uint8

const (
	running state = iota
	inWarp        // the other threads of a shuffle, a vote or their like
	atBarrier
	atClusterBarrier
	exited
)

type thread struct {
	*grid
	shared, local []byte
	values        []uint64 // of the registers
	isSet         []bool
	next          int   // instruction
	returns       []int // where each open call goes on
	state         state
	exchange      exchange // while it is inWarp
}

// A fault is the panic of a thread that has done what PTX leaves undefined.
type fault struct{ error }

// current returns the instruction that t is running, or waits at.
func (t *thread) current() *instruction { return &t.code[t.next-1] }

func (t *thread) fail(format string, args ...any) {
	panic(fault{fmt.Errorf("ptxsim: thread %d of group %d, at %q: %s", t.values[rank], t.values[groupNumber], t.current().text, fmt.Sprintf(format, args...))})
}

const unsetRegister = "it reads a register that has not been set"

func (t *thread) get(x operand) uint64 {
	if !t.isSet[x.register] {
		t.fail(unsetRegister)
	}
	return t.values[x.register] + x.plus
}

func (t *thread) set(x operand, value uint64) {
	t.values[x.register], t.isSet[x.register] = value, true
}

// turn is the most instructions that a thread runs while the others stand still. It may be spinning on what one of them will store.
const turn = 4096

// run runs t until it waits or its turn is over, and returns how many instructions that took.
func (t *thread) run() (count int) {
	code, values, isSet := t.code, t.values, t.isSet
	for ; count < turn && t.state == running; count++ {
		in := &code[t.next]
		t.next++
		if in.guard != zero && t.get(operand{register: in.guard})&1 == in.skipIf {
			continue
		}
		if in.compute == nil {
			in.execute(t, in)
			continue
		}
		o := (*[4]operand)(in.operands)
		if !isSet[o[1].register] || !isSet[o[2].register] || !isSet[o[3].register] {
			t.fail(unsetRegister)
		}
		values[o[0].register] = in.compute(values[o[1].register]+o[1].plus, values[o[2].register]+o[2].plus, values[o[3].register]+o[3].plus)
		isSet[o[0].register] = true
	}
	return count
}

type executor = func(*thread, *instruction)

// executors has the instructions that are not operations. Each is decoded from its opcode and its number of operands, to nil if it is unknown.
var executors = map[string]func(o opcode, operands int) executor{
	"bra":      always(branch),
	"call":     always(func(t *thread, in *instruction) { t.returns, t.next = append(t.returns, t.next), in.target }),
	"ret":      always(leave),
	"bfi":      always(insertBits),
	"fence":    always(func(*thread, *instruction) {}), // every access is seen by all threads at once
	"prefetch": always(func(*thread, *instruction) {}), // there is no cache

	"ld": load, "st": store, "atom": atomic,
	"barrier": barrier, "bar": meet, "shfl": meet, "vote": meet, "match": meet,
}

func always(e executor) func(opcode, int) executor { return func(opcode, int) executor { return e } }

func branch(t *thread, in *instruction) {
	t.next, t.failed = in.target, t.failed || in.fails
}

func leave(t *thread, _ *instruction) {
	if last := len(t.returns) - 1; last >= 0 {
		t.next, t.returns = t.returns[last], t.returns[:last]
	} else {
		t.state = exited
	}
}

func insertBits(t *thread, in *instruction) {
	o := in.operands
	at := t.get(o[3])
	field := (uint64(1)<<t.get(o[4]) - 1) << at
	t.set(o[0], t.get(o[2])&^field|t.get(o[1])<<at&field)
}

// vectorMove splits a register into two halves, or joins them.
func vectorMove(whole scalar, splits bool) executor {
	switch {
	case whole.bits == 128:
		return func(t *thread, in *instruction) {
			t.set(in.operands[0], t.get(in.operands[2]))
			t.set(in.operands[1], t.get(in.operands[3]))
		}
	case splits:
		return func(t *thread, in *instruction) {
			x := t.get(in.operands[2])
			t.set(in.operands[0], x)
			t.set(in.operands[1], x>>32)
		}
	}
	return func(t *thread, in *instruction) {
		t.set(in.operands[0], uint64(uint32(t.get(in.operands[1])))|t.get(in.operands[2])<<32)
	}
}
