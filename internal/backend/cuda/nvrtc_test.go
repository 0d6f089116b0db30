package cuda

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/bundle"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// source is the kernel of a rig, in CUDA C++.
const source = `
struct Args { long long *out, op, value; };
extern "C" __global__ void grain_kernel(const __grid_constant__ Args a) {
	extern __shared__ long long shared[];
	long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x, v = a.value + i;
	if (a.op == 0) return;
	if (a.op == 2) for (long long start = clock64(); clock64() - start < 40000000;) {}
	if (a.op == 3) {
		if (threadIdx.x == 0) shared[a.value - 1] = a.value;
		__syncthreads();
		v = shared[a.value - 1] + i;
	}
#if __CUDA_ARCH__ >= 900
	if (a.op == 4) { unsigned r; asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(r)); v = r; }
#endif
	a.out[i] = v;
}`

func needNVRTC(t testing.TB) {
	if _, err := jit.FindNVRTC(jit.NewestNVRTC); ffi.Supported() != nil {
		t.Skip(err)
	} else if err != nil {
		testenv.Missing(t, "%v", err)
	}
}

func TestCompatible(t *testing.T) {
	for arch, want := range map[architecture][]architecture{
		90: {90}, 75: {75, 70}, 72: {72}, 87: {87}, 89: {89, 88, 86, 80}, 103: {103, 100}, 121: {121, 120}, 125: {125, 121, 120},
	} {
		if got := arch.compatible(); !slices.Equal(got, want) {
			t.Errorf("%v runs the cubins of %v, want %v", arch, got, want)
		}
	}
}

func TestCompileWithoutGPU(t *testing.T) {
	needNVRTC(t)
	for _, arch := range []architecture{80, 90} {
		c, err := newCompiler(arch, jit.NewestNVRTC)
		must(t, err)
		if cubin, err := c.compile(source); err != nil || !bytes.Contains(cubin, []byte(backend.Entry)) {
			t.Errorf("%v: no kernel in the cubin: %v", arch, err)
		}
	}
}

func TestBundleStandsInForNVRTC(t *testing.T) {
	var b bundle.Bundle
	for _, arch := range []string{"sm_75", "sm_80", "sm_86"} {
		b.Add(arch, "source", []byte("for "+arch))
	}
	t.Setenv("GRAIN_BUNDLE", filepath.Join(t.TempDir(), "kernels"))
	if err := b.Write(os.Getenv("GRAIN_BUNDLE")); err != nil {
		t.Fatal(err)
	}
	const driver = 11 // for which no NVRTC is looked for
	for arch, want := range map[architecture]string{80: "for sm_80", 89: "for sm_86"} {
		c, err := newCompiler(arch, driver)
		if err != nil {
			t.Fatal(err)
		}
		if code, err := c.compile("source"); string(code) != want {
			t.Errorf("%s gets %q, want %q; %v", arch, code, want, err)
		}
		if _, err := c.compile("other"); err == nil || !strings.Contains(err.Error(), "lacks it, and it cannot be compiled") {
			t.Errorf("the error for a missing kernel is %v", err)
		}
	}
	if _, err := newCompiler(90, driver); err == nil || !strings.Contains(err.Error(), "is for sm_75, sm_80, sm_86, not sm_90") {
		t.Errorf("the error for a missing architecture is %v", err)
	}
}
