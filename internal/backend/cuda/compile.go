package cuda

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/jit"
)

var archName = regexp.MustCompile(`^sm_([0-9]{2,3})[af]?$`)

// capability returns 90 for "sm_90", and 0 for what is not the name of an architecture.
func capability(arch string) int {
	m := archName.FindStringSubmatch(arch)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n
}

// TargetFor returns the target of GPUs of an architecture such as "sm_90".
func TargetFor(arch string) backend.Target {
	return backend.Target{Dialect: backend.CUDA, FMA: true, WarpSize: 32, Clusters: capability(arch) >= 90}
}

// NVRTC returns the path of the compiler that [CompileFor] uses, or an error that says where it was looked for.
func NVRTC() (string, error) {
	nvrtc, err := jit.FindNVRTC(jit.NewestNVRTC)
	if err != nil {
		return "", err
	}
	return nvrtc.String(), nil
}

// CompileFor returns a cubin of source for an architecture such as "sm_90", through the kernel cache. It needs no GPU.
func CompileFor(arch, source string) ([]byte, error) {
	c, err := newCompiler(arch, jit.NewestNVRTC)
	if err != nil {
		return nil, err
	}
	return c.compile(source)
}

type compiler struct {
	arch  string
	nvrtc *jit.NVRTC
	baked *jit.Baked // in place of nvrtc
	cache *jit.Cache
}

// newCompiler finds a compiler whose code runs on a driver of that major version of CUDA, or else the program's bundle.
func newCompiler(arch string, driver int) (c compiler, err error) {
	switch n := capability(arch); {
	case n == 0:
		return c, fmt.Errorf("%q is not a GPU architecture, such as sm_90", arch)
	case n < 75: // CUDA 13 dropped the GPUs before Turing
		driver = min(driver, 12)
	}
	c.arch = arch
	if c.nvrtc, err = jit.FindNVRTC(driver); err != nil {
		c.baked, err = jit.StandIn(err, compatible(arch)...)
		return c, err
	}
	c.cache, err = jit.OpenCache()
	return c, err
}

// compatible returns the architectures whose cubins run on arch, the best first: those of its major version, up to its minor one.
func compatible(arch string) []string {
	var names []string
	own := capability(arch)
	for n := own; n >= own/10*10; n-- {
		names = append(names, fmt.Sprintf("sm_%d", n))
	}
	return names
}

// describe says in info where code comes from.
func (c compiler) describe(info *backend.Info) {
	if c.baked != nil {
		info.Compiler, info.Baked = c.baked.String(), c.baked
	} else {
		info.Compiler = c.nvrtc.String()
	}
}

func (c compiler) compile(source string) ([]byte, error) {
	if c.baked != nil {
		return c.baked.Code(source)
	}
	return c.nvrtc.Compile(c.cache, c.arch, source)
}
