package ptxsim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A rig is a device with 64 words of memory, whose address its kernels have in %words.
type rig struct {
	queue
	words []uint32
}

func newRig() rig {
	d := must(newDevice(0, 0))
	return rig{queue{d}, unsafe.Slice((*uint32)(must(d.Alloc(256))), 64)}
}

// step compiles statements that are separated by semicolons.
func (r rig) step(body string, g backend.Grid) (backend.Step, error) {
	text := ".visible .entry k(\n.param .u64 status,\n.param .u64 words)\n{\nld.param.u64 %words, [words]\n" + strings.ReplaceAll(body, ";", "\n") + "\nret\n}"
	k, err := r.Compile(backend.Program{Text: text})
	return backend.Step{Kernel: k, Grid: g, Args: binary.LittleEndian.AppendUint64(make([]byte, 8), addressOf(unsafe.Pointer(&r.words[0])))}, err
}

func (r rig) run(body string, g backend.Grid) error {
	s, err := r.step(body, g)
	if err != nil {
		return err
	}
	return r.Launch(s.Kernel, s.Grid, s.Args)
}

// note returns statements that count in word 0, and append a value to the words after it.
func note(value string) string {
	return "atom.global.add.u32 %n, [%words], 1; mad.wide.u32 %at, %n, 4, %words; st.global.u32 [%at+4], " + value
}

func TestMistakes(t *testing.T) {
	for body, want := range map[string]string{
		"add.u32 %a, %b, 1":                                              "has not been set",
		"@%p ret":                                                        "has not been set",
		"st.global.u32 [%words], %a":                                     "has not been set",
		"ld.global.u64 %a, [%words+4]":                                   "not a multiple of 8",
		"ld.global.v4.b32 {%a, %b, %c, %d}, [%words+8]":                  "not a multiple of 16",
		"ld.global.u8 %a, [%words+256]":                                  "outside every allocation",
		"st.u32 [%words+-4], 1":                                          "outside every allocation",
		"st.shared.u32 [8], 1":                                           "outside the 8 of their space",
		".local .align 4 .b8 v[4]; ld.local.u32 %a, [v+4]":               "of their space",
		"cvta.param.u64 %a, words; st.u32 [%a], 1":                       "does not allow",
		"ld.global.nc.u64 %a, [%words]; st.u8 [%words+7], 1":             "ld.global.nc",
		"st.u8 [%words+7], 1; ld.global.nc.u64 %a, [%words]":             "ld.global.nc",
		"bar.warp.sync 1":                                                "not in its mask",
		"setp.eq.u32 %p, %tid.x, 0; @%p bar.warp.sync 3; barrier.sync 0": "deadlock",
		"tanh.approx.f32 %a, 0f00000000":                                 "unknown instruction",
		"bra nowhere":                                                    "no such label",
	} {
		if err := newRig().run(body, backend.Grid{Groups: 1, Threads: 2, Shared: 8}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", body, err, want)
		}
	}
}

func TestConstantBytesAreThoseOfOneLaunch(t *testing.T) {
	r, one := newRig(), backend.Grid{Groups: 1, Threads: 1}
	err := errors.Join(
		r.run("ld.global.nc.u32 %a, [%words]; st.global.u32 [%words+4], %a", one),
		r.run("ld.global.nc.u32 %a, [%words+4]; add.u32 %a, %a, 1; st.global.u32 [%words], %a", one))
	if want := uint32(junk*0x01010101 + 1); err != nil || r.words[0] != want {
		t.Errorf("got %#x, %v; want %#x", r.words[0], err, want)
	}
}

func TestOrderOfGroups(t *testing.T) {
	for poll, ordered := range map[string]bool{
		"": false,
		"ld.param.u64 %s, [status]; setp.ne.u64 %p, %s, 0; @%p ld.relaxed.gpu.global.u32 %a, [%s]": false,
		"ld.relaxed.gpu.global.u32 %a, [%words]":                                                   true,
	} {
		r := newRig()
		r.words[0] = 0
		if err := r.run(poll+";"+note("%ctaid.x"), backend.Grid{Groups: 8, Threads: 1}); err != nil {
			t.Fatal(err)
		}
		got := r.words[1:9]
		if slices.IsSorted(got) != ordered || !slices.Equal(slices.Sorted(slices.Values(got)), []uint32{0, 1, 2, 3, 4, 5, 6, 7}) {
			t.Errorf("after %q the groups ran as %v", poll, got)
		}
	}
}

func TestGraphTakesEveryLegalOrder(t *testing.T) {
	r := newRig()
	steps := []backend.Step{{Zero: unsafe.Pointer(&r.words[0]), Bytes: 4}}
	for i, after := range [][]int{{0}, {1}, {0}, {2, 3}} {
		s := must(r.step(note(fmt.Sprint(i+1)), backend.Grid{Groups: 1, Threads: 1}))
		s.After = after
		steps = append(steps, s)
	}
	g := must(backend.NewGraph(r.queue, steps, nil))
	var orders []string
	for range 100 {
		if err := g.Launch(); err != nil {
			t.Fatal(err)
		}
		orders = append(orders, fmt.Sprint(r.words[1:5]))
	}
	slices.Sort(orders)
	if got, want := slices.Compact(orders), []string{"[1 2 3 4]", "[1 3 2 4]", "[3 1 2 4]"}; !slices.Equal(got, want) {
		t.Errorf("the orders are %v, want %v", got, want)
	}
}

func TestFloat32FMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		// The product of two odd numbers of 13 bits is often halfway between two float32s, and z then decides.
		x, y, z := float64(4097+2*random.IntN(800)), float64(4097+2*random.IntN(800)), math.Ldexp(float64(random.IntN(3)-1), -random.IntN(80))
		exact := new(big.Float).SetPrec(200).SetFloat64(x * y)
		want, _ := exact.Add(exact, big.NewFloat(z)).Float32()
		if got := float32(fmaRoundedToOdd(x, y, z)); got != want {
			t.Fatalf("%v × %v + %v gives %v, want %v", x, y, z, got, want)
		}
	}
}
