package cuda

import (
	"errors"
	"fmt"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A compiler takes kernels as CUDA C++, and gives cubins.
type compiler struct {
	arch  string // that it compiles for
	nvrtc *jit.NVRTC
	baked *jit.Baked // in place of nvrtc
	cache *jit.Cache
}

// chooseCompiler gives d a compiler, unless grain's own generator is asked for.
func (d *device) chooseCompiler(gpu architecture, driver version) error {
	if own, err := backend.OwnGenerator(); own || err != nil {
		return err
	}
	c, err := newCompiler(gpu, driver.major())
	if err != nil {
		return err
	}
	d.compiler = &c
	c.describe(&d.info)
	return nil
}

// newCompiler finds a compiler whose code runs on a GPU, under a driver of that major version of CUDA, or else the program's bundle.
func newCompiler(gpu architecture, driver int) (compiler, error) {
	c, err := findNVRTC(gpu.compatible(), driver)
	if missing, ok := errors.AsType[missingError](err); ok {
		var targets []string
		for _, a := range gpu.compatible() {
			targets = append(targets, a.String())
		}
		c.baked, err = jit.StandIn(missing, targets...)
	}
	return c, err
}

// A missingError says why no NVRTC will do.
type missingError struct{ error }

// findNVRTC returns the first NVRTC, up to a major version, that compiles for one of the architectures, with the first of those.
func findNVRTC(wanted []architecture, newest int) (compiler, error) {
	all, err := jit.FindNVRTCs(newest)
	if err != nil {
		return compiler{}, missingError{err}
	}
	cache, err := jit.OpenCache()
	if err != nil {
		return compiler{}, err
	}
	var reasons []error
	for _, nvrtc := range all {
		known, err := nvrtc.Architectures(cache)
		if err != nil {
			reasons = append(reasons, fmt.Errorf("%v does not work: %w", nvrtc, err))
			continue
		}
		if i := slices.IndexFunc(wanted, func(a architecture) bool { return slices.Contains(known, int(a)) }); i >= 0 {
			return compiler{arch: wanted[i].String(), nvrtc: nvrtc, cache: cache}, nil
		}
		first, last := architecture(slices.Min(known)), architecture(slices.Max(known))
		advice := "a newer NVRTC"
		if wanted[0] < first {
			advice = fmt.Sprint("NVRTC ", jit.OldestNVRTC)
		}
		reasons = append(reasons, fmt.Errorf("%v compiles for GPUs from %v to %v, and not for %v: install %s", nvrtc, first, last, wanted[0], advice))
	}
	return compiler{}, missingError{errors.Join(reasons...)}
}

// describe says in info what the compiler takes, and where code comes from.
func (c compiler) describe(info *backend.Info) {
	t := &info.Target
	t.Language, t.MathLibrary, t.Verbatim, t.AtomicPairs = target.CUDA, true, false, false
	if c.baked != nil {
		info.Compiler, info.Baked = c.baked.String(), c.baked
	} else {
		info.Compiler = fmt.Sprintf("%v, for %s", c.nvrtc, c.arch)
	}
}

func (c compiler) compile(source string) ([]byte, error) {
	if c.baked != nil {
		return c.baked.Code(source)
	}
	return c.nvrtc.Compile(c.cache, c.arch, source)
}

// dryNVRTC returns a device that has NVRTC compile each kernel.
func dryNVRTC(arch architecture, info backend.Info) (backend.Device, error) {
	c, err := findNVRTC([]architecture{arch}, jit.NewestNVRTC)
	if err != nil {
		return nil, err
	}
	c.describe(&info)
	return backend.Dry(info, func(source string) error {
		_, err := c.compile(source)
		return err
	}), nil
}
