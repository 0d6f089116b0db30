package specialize

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/run/abi"
)

// A function of math may be called rather than inlined, and a call can neither fail nor reach the launch's inputs.
func TestMathStandsAlone(t *testing.T) {
	if !abi.Enabled() {
		t.Skip("it needs go tool grain test")
	}
	for name := range kir.Functions {
		f, err := Math(name, target.Target{Grouping: target.Workers})
		if err != nil {
			t.Fatal(err)
		}
		if kir.Verify(f) != nil || f.Body.Has(kir.Check) || kirtest.Find(f, kir.Param) != nil {
			t.Errorf("%s is\n%s%v", name, f, kir.Verify(f))
		}
	}
}

// One value of 64 bits would take two registers where the others take one.
func TestSingleMathHas32Bits(t *testing.T) {
	if !abi.Enabled() {
		t.Skip("it needs go tool grain test")
	}
	c := &pass.Context{Target: target.Target{Grouping: target.Workers, FMA: true}}
	for name := range kir.Functions {
		if !name.IsSingle() {
			continue
		}
		f, err := Math(name, c.Target)
		if err == nil {
			f, err = pass.Body(f, c)
		}
		if err != nil {
			t.Fatal(err)
		}
		wide := false
		f.Body.Values(func(v *kir.Value) { wide = wide || v.Type.Size() > 4 })
		if wide {
			t.Errorf("%s is\n%s", name, f)
		}
	}
}
