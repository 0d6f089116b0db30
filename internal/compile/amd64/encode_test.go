package amd64

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/mach"
	"github.com/grainhpc/grain/internal/compile/mach/machtest"
)

// baselineRows are those with a v that SSE2 has.
const baselineRows = `vmovaps vmovups vmovups.to vmovss vmovsd vmovss.to vmovsd.to vmovd vmovq vmovd.to vmovq.to vaddss vaddsd vmulss vmulsd
	vsubss vsubsd vminss vminsd vmaxss vmaxsd vdivss vdivsd vsqrtss vsqrtsd vandps vandnps vorps vxorps vucomiss vucomisd vcmpss vcmpsd
	vcvtsi2ss vcvtsi2sd vcvttss2si vcvttsd2si vcvtss2sd vcvtsd2ss`

// sizes returns those that an opcode can have.
func sizes(key string, o *opcode) []int {
	hasKind := func(kinds string) bool {
		return slices.ContainsFunc(o.operands[:], func(x operand) bool { return x.kind != 0 && strings.IndexByte(kinds, x.kind) >= 0 })
	}
	all := []int{16, 32, 64}
	switch {
	case slices.Contains([]string{"mov.to", "mov.i", "cmp", "cmp.i", "test", "test.i"}, key):
		return []int{1, 2, 4, 8}
	case key == "movsxd":
		return []int{8}
	case hasKind("g"):
		return []int{4, 8}
	case o.legacy || !hasKind("x"):
		return all[:1]
	case hasKind("Y"):
		return all[2:]
	case hasKind("X") || strings.HasPrefix(key, "vpermp") || key == "vperm2f128":
		all = all[1:]
	}
	if !o.evex {
		return all[:len(all)-1]
	}
	return all
}

// sample returns an instruction with random operands.
func sample(r *rand.Rand, o *opcode, size int) mach.Inst {
	register := func(c mach.Class) mach.Reg {
		return mach.Physical(c, r.IntN([...]int{mach.General: 16, mach.Vector: 16 << bit(o.evex), mach.Mask: 8}[c]))
	}
	in := o.inst(size)
	places := []*mach.Reg{&in.Dst, &in.Src[0], &in.Src[1], &in.Src[2]}
	for i, x := range o.operands {
		switch {
		case x.place == 0 || x.place == '-':
		case x.place == '=':
			*places[i] = in.Dst
		case x.place == 'm' && (r.IntN(2) == 0 || x.kind == 'a' || o.is(locked) || o.name == "xchg" || strings.HasPrefix(o.name, "vmaskmov") ||
			i == 0 && o.name != "mov" || strings.Contains(o.name, "movs") && x.class() == mach.Vector):
			*places[i] = mach.InMemory
		default:
			*places[i] = register(x.class())
		}
	}
	in.Mem = mach.Address{Base: register(mach.General), Disp: []int32{0, 1, -128, 127, 128, 64, -8192, 8128, 1 << 20}[r.IntN(9)]}
	if index := register(mach.General); index != rsp && r.IntN(2) == 0 {
		in.Mem.Index, in.Mem.Scale = index, 1<<r.IntN(4)
	}
	if strings.HasPrefix(o.name, "vmovdqu") || strings.HasPrefix(o.name, "vpblendm") || o.operands[0].kind == 'k' && o.evex {
		in.Mask = mach.Physical(mach.Mask, 1+r.IntN(7))
	}
	if in.Imm = r.Int64N(8); o.is(immWord|immEither) && size > 1 {
		in.Imm = []int64{1, -128, 128, -30000}[r.IntN(4)]
	} else if o.is(conditional) {
		in.Imm = r.Int64N(16)
	} else if o.operands[0].kind == 'g' {
		in.Imm += 2 // a shift by 1 has an opcode of its own
	}
	return in
}

func TestEncodingsAgreeWithGNUs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var insts []mach.Inst
	for _, level := range []Level{Baseline, AVX512} {
		table := tables[level]()
		keys := slices.Sorted(maps.Keys(table))
		if level == Baseline {
			keys = strings.Fields(baselineRows)
		}
		for _, key := range keys {
			for _, size := range sizes(key, table[key]) {
				for range 24 {
					insts = append(insts, sample(r, table[key], size))
				}
			}
		}
	}
	machtest.CheckEncodings(t, new(isa), insts, machtest.Binutils{
		Prefix: "x86_64-linux-gnu-", Preamble: ".intel_syntax noprefix", Machine: "i386:x86-64",
	})
}

func TestAMultiplyAddTakesAnyOrder(t *testing.T) {
	x, y, z := mach.Physical(mach.Vector, 1), mach.Physical(mach.Vector, 2), mach.Physical(mach.Vector, 3)
	const memory = "xmmword ptr [rsp]"
	for _, c := range []struct {
		dst, a, b, c mach.Reg
		want         string
	}{
		{z, x, y, z, "vfmadd231pd xmm3, xmm1, xmm2"},
		{x, x, y, z, "vfmadd213pd xmm1, xmm2, xmm3"},
		{y, x, y, z, "vfmadd213pd xmm2, xmm1, xmm3"},
		{z, mach.InMemory, y, z, "vfmadd231pd xmm3, xmm2, " + memory},
		{y, mach.InMemory, y, z, "vfmadd132pd xmm2, xmm3, " + memory},
		{x, x, mach.InMemory, z, "vfmadd132pd xmm1, xmm3, " + memory},
		{y, x, y, mach.InMemory, "vfmadd213pd xmm2, xmm1, " + memory},
	} {
		a := &isa{table: vexTable()}
		in := a.inst("vfmaddpd", xmm, c.dst, c.a, c.b, c.c)
		if in.Mem = mach.OnStack(0); a.Format(&in) != c.want {
			t.Errorf("got %s, want %s", a.Format(&in), c.want)
		}
	}
}
