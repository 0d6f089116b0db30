package ptx

import (
	"math"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A kernel never traps, which would destroy its context. A thread that fails fills in the report, if it is the first, and returns.

// headerParams returns the declarations of the parameters that make up a [gen.Header].
func headerParams() []string {
	params := []string{".param .u64 status", ".param .u64 report", ".param .u32 launch"}
	for i := range gen.MaxGates {
		params = append(params, ".param .u64 "+gate(i))
	}
	return params
}

func gate(i int) string { return "gate" + number(i) }

// target returns the memory that a parameter of the header points to.
func (f *function) target(name string) string {
	return at(f.compute(b64, "ld.param.u64", at(name, 0)), 0)
}

// isSet returns the guard of an instruction that runs if a register of 32 bits is not 0.
func (f *function) isSet(r string) string { return f.when("ne.u32", r, "0") }

const (
	// lookoutEvery is the distance between the groups that look for a failure beyond their own cache.
	lookoutEvery = 61
	// lookoutInverse is its inverse modulo 2³². A product with that takes its multiples, and nothing else, to the lowest numbers.
	lookoutInverse = 3238827797
)

// gates starts a kernel. It ends at once if a launch that it depends on has failed, and then passes that on; or if it has failed itself.
//
// All threads ask, so they ask their own cache: one word of the shared cache would serve only a warp in each cycle. A few groups look
// there too, and their acquire then empties the nearer cache. A fence would do that as well, but beside one NVIDIA's assembler
// makes every atomic wait for its result.
func (f *function) gates() {
	open := f.name("open")
	f.emit(f.when("eq.u64", f.compute(b64, "ld.param.u64", at(gate(0), 0)), "0")+"bra", open)
	failed := f.compute(b32, "ld.global.u32", f.target(gate(0)))
	for i := 1; i < gen.MaxGates; i++ {
		failed = f.compute(b32, "or.b32", failed, f.compute(b32, "ld.global.u32", f.target(gate(i))))
	}
	f.quitIf(f.isSet(failed), "skipped", func() { f.emit("st.relaxed.gpu.global.u32", f.target("status"), "1") })
	f.label(open)
	if f.fallible {
		status, start := f.target("status"), f.name("start")
		f.emit(f.isSet(f.compute(b32, "ld.global.u32", status)) + "ret")
		turn := f.compute(b32, "mad.lo.u32", f.compute(b32, "mov.u32", specials[kir.Group]), number(lookoutInverse), number(lookoutInverse))
		f.emit(f.when("gt.u32", turn, number(math.MaxUint32/lookoutEvery))+"bra", start)
		f.quitIf(f.hasFailed(), "late", func() {
			// The status cannot be 0 again. The store is only a use of the acquire, which [function.order] explains.
			f.emit(f.when("eq.u32", f.compute(b32, "ld.acquire.gpu.global.u32", status), "0")+"st.relaxed.gpu.global.u32", status, "1")
		})
		f.label(start)
	}
	f.entry = f.reserve()
}

// quitIf ends the thread if a guard holds, after what last emits.
func (f *function) quitIf(guard, stem string, last func()) {
	label := f.name(stem)
	f.emit(guard+"bra", label)
	f.setAside(func() {
		f.label(label)
		last()
		f.emit("ret")
	})
}

// hasFailed returns the guard of an instruction that runs if any thread of the launch has failed.
func (f *function) hasFailed() string {
	return f.isSet(f.compute(b32, "ld.relaxed.gpu.global.u32", f.target("status")))
}

// poll ends the thread if the launch has failed.
func (f *function) poll() {
	if f.fallible {
		f.emit(f.hasFailed() + "ret")
	}
}

// A failure is the path that a thread takes when a check fails.
type failure struct {
	label  string
	check  *kir.Value
	number int
}

func (f *function) check(s *kir.Value) {
	path, guard := failure{f.name("fail"), s, f.AddCheck(s)}, ""
	if !s.Args[0].IsConst(0) {
		guard = f.guard(s.Args[0], false)
	}
	f.emit(guard+"bra", path.label)
	f.failures = append(f.failures, path)
}

// fail translates a path, once all other code has been. It computes the operands that nothing else has needed.
func (f *function) fail(path failure) {
	var layout gen.Report
	f.failing = true
	f.setAside(func() {
		f.label(path.label)
		launch := f.compute(b32, "ld.param.u32", at("launch", 0))
		f.emit(f.isSet(f.compute(b32, "atom.global.cas.b32", f.target("status"), "0", launch)) + "ret")
		report := f.compute(b64, "ld.param.u64", at("report", 0))
		f.emit("st.global.u64", at(report, 0), f.compute(b64, "mov.b64", vector(launch, number(path.number))))
		for i, x := range path.check.Args[1:] {
			f.emit("st.global.u64", at(report, int64(unsafe.Offsetof(layout.Operands))+int64(8*i)), f.word(x))
		}
		f.emit("ret")
	})
	for _, v := range f.private {
		f.registers.Set(v, "")
	}
	f.failing, f.private = false, nil
}

// word returns the bits of x, extended with zeros to 64.
func (f *function) word(x *kir.Value) string {
	switch size := x.Type.Size(); {
	case x.Op == kir.Const:
		return number(x.Type.Unsigned().Wrap(x.Int()))
	case size < 8:
		return f.compute(b64, "cvt.u64."+stored(x.Type.Unsigned()), f.storable(x))
	}
	return f.storable(x)
}
