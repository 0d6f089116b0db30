package plan

import (
	"github.com/grainhpc/grain/internal/compile/amd64"
	"github.com/grainhpc/grain/internal/compile/arm64"
	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/ptx"
	"github.com/grainhpc/grain/internal/compile/spirv"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A generator translates kernels into one language.
type generator struct {
	translate func(*kir.Func, gen.Options) *gen.Code
	has       func(*kir.Value) bool // see pass.Context
}

func generatorFor(t *target.Target) generator {
	switch t.Language {
	case target.AMD64:
		return generator{amd64.Kernel, amd64.Level(t.VectorBytes).Has}
	case target.PTX:
		return generator{ptx.Kernel, ptx.Has}
	case target.SPIRV:
		return generator{spirv.Kernel, spirv.Has(t)}
	case target.ARM64:
		return generator{arm64.Kernel, arm64.Has}
	}
	return generator{translate: emit.Kernel}
}
