package cuda

import (
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestConditionalNodeIsLaidOutAsInC(t *testing.T) {
	var n conditionalNode
	got := [...]uintptr{unsafe.Offsetof(n.handle), unsafe.Offsetof(n.kind), unsafe.Offsetof(n.bodies), unsafe.Offsetof(n.context), unsafe.Sizeof(n)}
	if want := [...]uintptr{16, 24, 32, 40, 256}; got != want {
		t.Errorf("the offsets and the size are %v, want %v", got, want)
	}
}

func TestTurnKernelAssembles(t *testing.T) {
	if _, err := jit.FindPTXAS(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	d, err := Dry("sm_75") // the oldest that CUDA 13 knows
	must(t, err)
	_, err = d.Compile(backend.Program{Text: turnKernel})
	must(t, err)
}
