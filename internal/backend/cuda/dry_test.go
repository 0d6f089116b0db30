package cuda

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestDryRefusesUnknownTargets(t *testing.T) {
	for target, want := range map[string]string{"sm_90 -G": "not a GPU architecture", "sm_61": "oldest GPUs that grain runs on are sm_70", "sm_95": "not known", "sm_90a": "not known"} {
		_, err := Dry(target)
		wantError(t, err, want)
	}
}

func TestDryAssembles(t *testing.T) {
	if _, err := jit.FindPTXAS(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	d, err := Dry("sm_80")
	must(t, err)
	assemble := func(text string) error {
		_, err := d.Compile(backend.Program{Text: text})
		return err
	}
	must(t, assemble(ptxFor(false)))
	wantError(t, assemble(ptxFor(true)), "higher")
	wantError(t, assemble(strings.Replace(ptxFor(false), "bra late", "bra nowhere", 1)), "Unknown symbol 'nowhere'")
}
