package spirv

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// These tests read the listing, and have Khronos's tools judge the module. The conformance suite runs modules.

type sketch = *kirtest.Sketch

// bothRegions are those of a sketch.
var bothRegions = map[int]bool{2: true, 3: true}

// wideElements says that those of both regions have 16 bytes.
var wideElements = []capture.Input{2: {Shape: &capture.Shape{Size: 16}}, 3: {Shape: &capture.Shape{Size: 16}}}

func translated(t *testing.T, opts gen.Options, fill func(s sketch)) *gen.Code {
	t.Helper()
	s := kirtest.New()
	fill(s)
	opts.Listed, opts.Target.FMA = true, true
	opts.Target.Lacks |= target.LoneExits
	k, err := pass.Variant(s.Kernel(t), &pass.Context{Target: opts.Target, Narrow: func(kir.Op) bool { return false }, Has: Has(&opts.Target)})
	if err != nil {
		t.Fatal(err)
	}
	code := Kernel(k, opts)
	t.Run("valid", func(t *testing.T) { tool(t, code, code.Text, "spirv-val", "--target-env", "vulkan1.3", "-") })
	return code
}

// tool returns what one of Khronos's writes.
func tool(t *testing.T, code *gen.Code, input, name string, args ...string) string {
	t.Helper()
	if sdk := os.Getenv("VULKAN_SDK"); sdk != "" {
		name = filepath.Join(sdk, "bin", name)
	}
	if _, err := exec.LookPath(name); err != nil {
		testenv.Missing(t, "%v", err)
	}
	var complaints bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", name, err, &complaints, code.Listing)
	}
	return string(out)
}

// expect checks how often each pattern is in the listing.
func expect(t *testing.T, code *gen.Code, counts map[string]int) {
	t.Helper()
	for pattern, want := range counts {
		if got := len(regexp.MustCompile(pattern).FindAllString(code.Listing, -1)); got != want {
			t.Errorf("%s is there %d times, not %d, in\n%s", pattern, got, want, code.Listing)
		}
	}
}

func rank(s sketch) *kir.Value   { return s.Pure(kir.Builtin, kir.I64, kir.Rank) }
func shared(s sketch) *kir.Value { return s.Pure(kir.Builtin, kir.Ptr, kir.Shared) }

func TestTheListingAssemblesToTheModule(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		s.N.Name, s.M.Name = "α 1", "1"
		for i, x := range []float64{0.1, math.Copysign(0, -1), 1e-40, 5e-324, math.Inf(-1), math.NaN()} {
			s.Set(s.Data, s.Plus(s.N, i), s.Float(kir.F64, x))
			s.Set(shared(s), s.Plus(s.M, i), s.Float(kir.F32, x))
		}
		s.Clear(s.Point())
	})
	canonical := func(module string) string { // the assembler numbers the results in another order
		text := tool(t, code, module, "spirv-dis", "--no-header", "--raw-id", "--no-indent", "-")
		return tool(t, code, text, "spirv-as", "-o", "-", "-")
	}
	if canonical(code.Text) != canonical(tool(t, code, code.Listing, "spirv-as", "-o", "-", "-")) {
		t.Errorf("another module comes of\n%s", code.Listing)
	}
}

// Moving a kernel must not change its bytes, or every edit above it would have the driver compile it again.
func TestBytesHoldNothingOfTheUsers(t *testing.T) {
	at := func(line int, name string) string {
		return translated(t, gen.Options{}, func(s sketch) {
			s.N.Name = name
			s.Check(&kir.Site{Frame: &kir.Frame{Line: line}, Format: name}, s.Op(kir.Below, s.N, s.M), s.N)
		}).Text
	}
	if at(1, "n") != at(2, "count") {
		t.Error("the modules differ")
	}
}

func TestAModuleAsksOnlyForWhatItUses(t *testing.T) {
	add := func(typ kir.Type) func(sketch) {
		return func(s sketch) { s.Emit(kir.Atomic, typ, s.Data, s.Param(typ, 4)).Aux = kir.UpdateAdd }
	}
	lacking := gen.Options{Target: target.Target{Lacks: target.AtomicAdd64 | target.Subnormals64}}
	expect(t, translated(t, gen.Options{}, add(kir.F32)), map[string]int{"Float64": 0, "Int64Atomics": 0, "OpAtomicFAddEXT": 1, "DenormPreserve 32": 1, "Maximally": 0})
	expect(t, translated(t, lacking, add(kir.F64)), map[string]int{"Capability Float64": 1, "Int64Atomics": 1, "OpAtomicFAddEXT": 0, "Denorm": 0})
}

func TestEveryOpOfEveryType(t *testing.T) {
	for _, lacks := range []target.Features{0, ^target.Features(0)} {
		translated(t, gen.Options{Target: target.Target{Lacks: lacks}}, func(s sketch) {
			for typ := kir.I8; typ <= kir.F64; typ++ {
				x, y := s.Param(typ, 4+int(typ)), s.Emit(kir.Load, typ, s.Other)
				unary, binary := []kir.Op{kir.Neg}, []kir.Op{kir.Add, kir.Sub, kir.Mul, kir.Eq, kir.Lt, kir.Le}
				if typ.IsFloat() {
					unary, binary = append(unary, kir.Sqrt, kir.Floor, kir.Ceil, kir.Trunc, kir.Round, kir.Abs), append(binary, kir.Div)
					s.Set(s.Data, s.N, s.Op(kir.FMA, x, y, x))
				} else {
					binary = append(binary, kir.Quo, kir.Mod, kir.And, kir.Or, kir.Xor, kir.Shl, kir.Shr, kir.Min, kir.Max, kir.Below)
					s.Set(s.Data, s.N, s.Op(kir.Div, x, s.Const(typ, 7)))
				}
				if typ == kir.U32 || typ == kir.U64 {
					unary = append(unary, kir.Clz, kir.Ctz, kir.PopCount)
				}
				for _, op := range unary {
					s.Set(s.Data, s.N, s.Op(op, x))
				}
				for _, op := range binary {
					s.Set(s.Data, s.N, s.Op(op, x, y))
				}
				for to := kir.I8; to <= kir.F64; to++ {
					s.Set(s.Data, s.N, s.Convert(to, x))
				}
			}
		})
	}
}

func TestAccessesAreJoinedAndConstant(t *testing.T) {
	code := translated(t, gen.Options{Inputs: wideElements, Aligned: bothRegions, Restrict: bothRegions}, func(s sketch) {
		for i := range 2 {
			s.Set(s.Other, s.Int(i), s.Get(s.Data, s.Int(i)))
		}
	})
	expect(t, code, map[string]int{"Aligned 16": 2, "Aligned 8": 0, "NonWritable": 1, "NonPrivate": 0})
}

func TestATagIsTestedOnlyIfTheSpaceIsNotKnown(t *testing.T) {
	for tests, pointer := range []func(s sketch) *kir.Value{
		func(s sketch) *kir.Value { return s.Op(kir.Select, s.Op(kir.Lt, s.N, s.M), s.Data, s.Other) },
		func(s sketch) *kir.Value { return s.Op(kir.Select, s.Op(kir.Lt, s.N, s.M), s.Data, shared(s)) },
		func(s sketch) *kir.Value {
			list := s.Local(16, nil)
			s.Set(list, s.Int(0), s.Local(24, nil))
			s.Set(list, s.Int(1), shared(s))
			return s.Emit(kir.Load, kir.Ptr, s.Offset(list, s.N, 8))
		},
	} {
		code := translated(t, gen.Options{}, func(s sketch) { s.Set(pointer(s), s.M, s.Param(kir.Bool, 4)) })
		expect(t, code, map[string]int{`OpIEqual .* %u32_10737418\d\d`: tests})
	}
}

func TestUsualJumpsNeedNoFlags(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
			s.Count(i, s.M, 1, func(j *kir.Value) {
				next := s.Emit(kir.Scope, kir.Void)
				next.Body = s.Nest(func() {
					s.When(s.Op(kir.Eq, i, j), func() { s.Jump(next) })
					s.Clear(s.Op(kir.Add, i, j))
					s.Jump(next)
				})
			})
		})
	})
	expect(t, code, map[string]int{"OpLoopMerge": 2, "OpSwitch": 0, "leaving": 0})
}

func TestOnlyAKernelThatCanFailMeetsBeforeABranch(t *testing.T) {
	exchange := func(use func(s sketch, i *kir.Value)) func(sketch) {
		return func(s sketch) {
			for range 3 {
				s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
					s.Set(shared(s), rank(s), i)
					s.Emit(kir.Barrier, kir.Void)
					use(s, s.Emit(kir.Load, kir.I64, shared(s)))
				})
			}
		}
	}
	// Each has a barrier more, for its gates.
	safe := translated(t, gen.Options{}, exchange(func(s sketch, i *kir.Value) { s.Set(s.Data, i, i) }))
	expect(t, safe, map[string]int{"OpControlBarrier": 4, "OpLoopMerge": 3, `Aligned\|NonPrivatePointer`: 9})
	expect(t, translated(t, gen.Options{}, exchange(sketch.Clear)), map[string]int{"OpControlBarrier": 7, "OpLoopMerge": 3})
}

func TestWarpsReconverge(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		members := s.Param(kir.U32, 4)
		s.Set(s.Data, s.N, s.Emit(kir.Shuffle, kir.F64, members, s.Get(s.Other, rank(s)), s.Param(kir.I32, 5)))
		s.Emit(kir.SyncWarp, kir.Void, members)
		s.Set(s.Data, s.M, s.Emit(kir.Ballot, kir.U32, members, s.Op(kir.Lt, rank(s), s.N)))
		s.Set(s.Other, s.M, s.Emit(kir.Match, kir.U32, members, s.Convert(kir.U64, rank(s))))
	})
	expect(t, code, map[string]int{"MaximallyReconvergesKHR": 1, "OpGroupNonUniformShuffle %u32 ": 2, `OpBitwiseAnd %u32 %\w+ %u32_31`: 1})
}
