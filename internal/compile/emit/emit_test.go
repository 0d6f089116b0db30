package emit

import (
	"reflect"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/target"
)

// scale returns x[group] *= alpha with its check, as if written at a line of a file with an awkward name.
func scale(line int) *kir.Func {
	b := kir.NewBuilder()
	x, alpha, n := b.Pure(kir.Param, kir.Ptr, kir.Input(0)), b.Pure(kir.Param, kir.F32, kir.Input(1)), b.Pure(kir.Param, kir.I64, kir.Input(2))
	x.Name, alpha.Name, n.Name = "int", "α", "n*/"
	i := b.Pure(kir.Builtin, kir.I64, kir.Group)
	b.Check(&kir.Site{Frame: &kir.Frame{File: "*/ #error.go", Line: line}, Format: "\"\n"}, b.Op(kir.Below, i, n), i, n)
	p := b.Offset(x, i, 4)
	b.Emit(kir.Store, kir.Void, p, b.Op(kir.Mul, b.Emit(kir.Load, kir.F32, p), alpha))
	return placed(b)
}

func placed(b *kir.Builder) *kir.Func {
	k, err := pass.Variant(&kir.Func{Body: b.Block}, &pass.Context{Narrow: func(kir.Op) bool { return false }})
	if err != nil {
		panic(err)
	}
	return k
}

func TestSource(t *testing.T) {
	const want = `BODY void run(u64 group, u64 groups, struct checker * checker, struct heap *heap, ptr status, ptr report, u32 launch, ptr gate0, ptr gate1, ptr gate2, ptr gate3, u64 n_1, ptr restrict int_2, f32 v_3) {
  if (unlikely(gate0 && skip(status, gate0, gate1, gate2, gate3))) return;
  if (unlikely(has_failed(status, group))) return;
  const bool v_4 = group < n_1;
  if (unlikely(!v_4)) {
    u64 *const r = claim(status, report, launch, 0);
    if (r) { r[0] = (u64)group; r[1] = (u64)n_1; }
    return;
  }
  const ptr v_5 = int_2 + (i64)(group * 4);
  const f32 v_6 = *(f32 *)v_5;
  *(f32 *)v_5 = v_6 * v_3;
}
`
	s := Kernel(scale(1), gen.Options{Target: target.Target{Language: target.StrictC}, Restrict: map[int]bool{0: true}})
	if got := s.Text[s.Prelude:]; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if last := s.Args[len(s.Args)-1]; last.Offset != 72 || s.Size != 76 {
		t.Errorf("the last argument is at %d of %d bytes, want 72 of 76", last.Offset, s.Size)
	}
}

// Moving a kernel must not change its source, or every edit above it would compile it again.
func TestSourceHoldsNoPositions(t *testing.T) {
	for dialect := range dialects {
		opts := gen.Options{Target: target.Target{Language: dialect}}
		first, moved := Kernel(scale(1), opts).Text, Kernel(scale(2), opts).Text
		if first != moved || strings.Contains(first, "#error") {
			t.Errorf("dialect %d:\n%s\n%s", dialect, first, moved)
		}
	}
}

func TestHeaderMatchesItsParameters(t *testing.T) {
	if fields := reflect.TypeFor[gen.Header]().NumField() - 1 + gen.MaxGates; fields != len(headerParams) {
		t.Errorf("a Header has %d fields, and the printer takes it to have %d", fields, len(headerParams))
	}
}
