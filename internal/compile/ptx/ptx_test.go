package ptx

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/run/capture"
)

// These tests read the text. The conformance suite assembles it, and runs it where there is a GPU.

type sketch = *kirtest.Sketch

// bothRegions are those of a sketch.
var bothRegions = map[int]bool{2: true, 3: true}

// wideElements says that those of both regions have 16 bytes.
var wideElements = []capture.Input{2: {Shape: &capture.Shape{Size: 16}}, 3: {Shape: &capture.Shape{Size: 16}}}

func translated(t *testing.T, opts gen.Options, fill func(s sketch)) *gen.Code {
	t.Helper()
	s := kirtest.New()
	fill(s)
	k, err := pass.Variant(s.Kernel(t), &pass.Context{Narrow: func(kir.Op) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	return Kernel(k, opts)
}

// opcodes returns those that match a pattern, among the instructions between the gates and the kernel's end.
func opcodes(code *gen.Code, pattern string) string {
	_, body, _ := strings.Cut(code.Text, "\nopen_")
	body, _, _ = strings.Cut(body, "\n  ret;")
	var found []string
	for line := range strings.Lines(body) {
		if words := strings.Fields(line); len(words) > 1 && regexp.MustCompile(pattern).MatchString(words[0]) {
			found = append(found, words[0])
		}
	}
	return strings.Join(found, " ")
}

func TestArgumentsAreLaidOutAsTheDriverDoes(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		for i, typ := range []kir.Type{kir.Bool, kir.I16, kir.F64, kir.F32} {
			s.Set(s.Data, s.Int(0), s.Param(typ, 4+i))
		}
	})
	var offsets []int
	for _, a := range code.Args {
		offsets = append(offsets, a.Offset)
	}
	var declared []string
	for _, m := range regexp.MustCompile(`(?m)^  \.param \.(\w+)`).FindAllStringSubmatch(code.Text, -1) {
		declared = append(declared, m[1])
	}
	const want = "u64 u64 u32 u64 u64 u64 u64 u64 u8 s16 f64 f32"
	if got := strings.Join(declared, " "); got != want || !slices.Equal(offsets, []int{56, 64, 66, 72, 80}) || code.Size != 84 {
		t.Errorf("the parameters are %s, at %v of %d bytes", got, offsets, code.Size)
	}
}

// Moving a kernel must not change its text, or every edit above it would have the driver assemble it again.
func TestTextHoldsNothingOfTheUsers(t *testing.T) {
	at := func(line int) string {
		return translated(t, gen.Options{}, func(s sketch) {
			s.N.Name, s.M.Name = "α", "n; trap"
			s.Check(&kir.Site{Frame: &kir.Frame{File: "trap;.go", Line: line}, Format: "trap;"}, s.Op(kir.Below, s.N, s.M), s.N)
		}).Text
	}
	if first, moved := at(1), at(2); first != moved || strings.Contains(first, "trap;") || strings.Contains(first, "α") {
		t.Errorf("got\n%s\nand\n%s", first, moved)
	}
}

// The assembler may fuse a product and a sum unless they name their rounding.
func TestFloatsNameTheirRounding(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		x, y := s.Param(kir.F32, 4), s.Param(kir.F32, 5)
		quotient := s.Op(kir.Div, s.Op(kir.Sub, s.Op(kir.Add, s.Op(kir.Mul, x, y), x), y), s.Float(kir.F32, 3))
		s.Set(s.Data, s.Int(0), s.Op(kir.Div, s.Op(kir.Sqrt, s.Op(kir.FMA, quotient, x, y)), s.Float(kir.F32, 4)))
	})
	const want = "mul.rn.f32 add.rn.f32 sub.rn.f32 div.rn.f32 fma.rn.f32 sqrt.rn.f32 mul.rn.f32"
	if got := opcodes(code, `^\w\w\w+\..*f32`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARightShiftOf64BitsIsOnlyUsedByHalves(t *testing.T) {
	for _, typ := range []kir.Type{kir.I64, kir.U64} {
		code := translated(t, gen.Options{}, func(s sketch) {
			x := s.Param(typ, 4)
			s.Set(s.Data, s.Int(0), s.Op(kir.Sub, s.Op(kir.Shl, x, s.Const(typ, 59)), s.Op(kir.Shr, x, s.Const(typ, 5))))
		})
		shift := regexp.MustCompile(`shr\.[su]64 (%\w+),.*\n  cvt\.u32\.u64 %\w+, (%\w+);`).FindStringSubmatch(code.Text)
		if shift == nil || shift[1] != shift[2] || len(regexp.MustCompile(shift[1]+`\b`).FindAllString(code.Text, -1)) != 2 {
			t.Errorf("the assembler could find a rotation in\n%s", code.Text)
		}
	}
}

func TestAccessesAreJoinedWhereTheirOrderAllows(t *testing.T) {
	get := func(s sketch, i int) *kir.Value { return s.Get(s.Data, s.Int(i)) }
	set := func(s sketch, i int, x *kir.Value) { s.Set(s.Data, s.Int(i), x) }
	copyPair := func(first int) func(sketch) {
		return func(s sketch) {
			for i := range 2 {
				s.Set(s.Other, s.Int(i), get(s, first+i))
			}
		}
	}
	both := gen.Options{Inputs: wideElements, Aligned: bothRegions, Restrict: bothRegions}
	for _, c := range []struct {
		name string
		opts gen.Options
		fill func(sketch)
		want string
	}{
		{"a pair", both, copyPair(0), "ld.global.nc.v2.b64 st.global.v2.b64"},
		{"across a boundary", both, copyPair(1), "ld.global.nc.f64 ld.global.nc.f64 st.global.v2.b64"},
		{"not aligned", gen.Options{Restrict: bothRegions}, copyPair(0), "ld.global.nc.f64 st.global.f64 ld.global.nc.f64 st.global.f64"},
		{"regions that may overlap", gen.Options{Inputs: wideElements, Aligned: bothRegions}, copyPair(0), "ld.global.f64 st.global.f64 ld.global.f64 st.global.f64"},
		{"in place", both, func(s sketch) {
			set(s, 0, s.Op(kir.Neg, get(s, 0)))
			set(s, 1, s.Op(kir.Neg, get(s, 1)))
		}, "ld.global.v2.b64 st.global.v2.b64"},
		{"a load of what was stored", both, func(s sketch) {
			set(s, 1, get(s, 0))
			set(s, 0, s.Op(kir.Neg, get(s, 1)))
		}, "ld.global.f64 st.global.f64 ld.global.f64 st.global.f64"},
		{"a load of what a joined store has yet to write", both, func(s sketch) {
			set(s, 0, s.N)
			x := get(s, 1)
			set(s, 1, s.M)
			set(s, 4, s.Op(kir.Add, x, get(s, 0)))
		}, "ld.global.f64 st.global.v2.b64 ld.global.f64 st.global.f64"},
		{"elements of 8 bytes", gen.Options{Inputs: []capture.Input{2: {Shape: &capture.Shape{Size: 8}}}, Aligned: bothRegions}, func(s sketch) {
			for i := range 4 {
				s.Emit(kir.Store, kir.Void, s.Offset(s.Data, s.Int(i), 4), s.Float(kir.F32, 1))
			}
		}, "st.global.v2.b32 st.global.v2.b32"},
		{"a barrier", both, func(s sketch) {
			set(s, 0, s.N)
			s.Emit(kir.Barrier, kir.Void)
			set(s, 1, s.M)
		}, "st.global.s64 st.global.s64"},
	} {
		if got := opcodes(translated(t, c.opts, c.fill), `\.global`); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestALocalIsInMemoryOnlyIfItsAddressIsNeeded(t *testing.T) {
	for want, use := range map[string]func(s sketch, local *kir.Value){
		"":                          func(s sketch, local *kir.Value) { s.Set(s.Data, s.M, s.Get(local, s.Int(1))) },
		"st.local.s64 ld.local.f64": func(s sketch, local *kir.Value) { s.Set(s.Data, s.M, s.Get(local, s.M)) },
		"st.local.s64":              func(s sketch, local *kir.Value) { s.Set(s.Data, s.M, s.Offset(local, s.Int(1), 8)) },
	} {
		code := translated(t, gen.Options{}, func(s sketch) {
			local := s.Local(16, nil)
			s.Set(local, s.Int(1), s.N)
			use(s, local)
		})
		if got := opcodes(code, `^(ld|st)\.local`); got != want {
			t.Errorf("got %q, want %q, in\n%s", got, want, code.Text)
		}
	}
}

func TestAModuleAsksForTheLeastThatItNeeds(t *testing.T) {
	pair := func(s sketch) { s.Emit(kir.StorePair, kir.Void, s.Data, s.Const(kir.U64, 1), s.Const(kir.U64, 2)) }
	for _, c := range []struct {
		target target.Target
		want   string
	}{
		{target.Target{}, ".version 6.0\n.target sm_70\n"},
		{target.Target{AtomicPairs: true}, ".version 8.3\n.target sm_70\n"},
		{target.Target{Clusters: true}, ".version 7.8\n.target sm_90\n"},
	} {
		if text := translated(t, gen.Options{Target: c.target}, pair).Text; !strings.HasPrefix(text, c.want) {
			t.Errorf("want %q at the start of\n%s", c.want, text)
		}
	}
}

func TestLookoutsAreEvenlySpaced(t *testing.T) {
	for _, first := range []uint32{0, math.MaxInt32 - 1000} {
		for group := first; group < first+1000; group++ {
			if looks := (group+1)*lookoutInverse <= math.MaxUint32/lookoutEvery; looks != (group%lookoutEvery == lookoutEvery-1) {
				t.Fatalf("group %d: %t", group, looks)
			}
		}
	}
}

func TestOnlyALongLiteralIsLoaded(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		s.Set(s.Data, s.Int(0), s.Op(kir.FMA, s.Param(kir.F64, 4), s.Float(kir.F64, 0.1), s.Float(kir.F64, 0.5)))
	})
	if got := opcodes(code, `^ld\.const`); got != "ld.const.f64" || !strings.Contains(code.Text, "= 0d3FB999999999999A;") {
		t.Errorf("0.1 alone should be in constant memory:\n%s", code.Text)
	}
}

// An acquire whose result is unused can make NVIDIA's assembler leave a register unset, on which every access to memory depends.
func TestEveryAcquireIsUsed(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		acquire := func() *kir.Value {
			v := s.Emit(kir.AtomicLoad, kir.I64, s.Data)
			v.Aux = kir.Acquire
			return v
		}
		acquire()
		s.Emit(kir.LoadPair, kir.U64, s.Data)
		s.Check(&kir.Site{Kind: kir.Panicked}, s.Op(kir.Eq, acquire(), s.Int(0)))
	})
	acquires := regexp.MustCompile(`ld\.acquire\S* (%\w+),`).FindAllStringSubmatch(code.Text, -1)
	if len(acquires) != 3 { // of the status, of the pair's first word, and of what is checked
		t.Errorf("there are %d acquires, want 3:\n%s", len(acquires), code.Text)
	}
	for _, m := range acquires {
		if !regexp.MustCompile(`, ` + m[1] + `\b`).MatchString(code.Text) {
			t.Errorf("nothing uses %s", m[0])
		}
	}
}

func TestAccessesToScratchAreJoined(t *testing.T) {
	code := translated(t, gen.Options{}, func(s sketch) {
		scratch := s.Pure(kir.Scratch, kir.Ptr, kir.Index(0), s.Offset(s.Pure(kir.Builtin, kir.Ptr, kir.Shared), s.N, 16))
		s.Set(scratch, s.Int(0), s.N)
		s.Set(scratch, s.Int(1), s.M)
	})
	if got := opcodes(code, `\.shared`); got != "st.shared.v2.b64" {
		t.Errorf("got %s", got)
	}
}
