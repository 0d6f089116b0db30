package vulkan

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
	"github.com/grainhpc/grain/internal/compile/target"
)

func TestMinimalMasksEverything(t *testing.T) {
	r := newRig(t, "minimal")
	if has, _ := r.Features(); has != nil {
		t.Errorf("it still has %v", has)
	}
	got, want := r.info, dry(t, MinimalTarget).Info()
	if want.Target.Lacks&^got.Target.Lacks != 0 || got.MaxThreads != 128 || got.MaxShared != want.MaxShared || got.MaxShared > 16<<10 {
		t.Errorf("the device is %+v, and the dry one %+v", got, *want)
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	r := newRig(t)
	_, err := Open(99)
	wantError(t, err, "no Vulkan device of index 99")

	f := r.newFeatures()
	for _, required := range f.required() {
		set(required.flag)
	}
	f.v10.ShaderInt64 = 0
	err = f.checkRequired(&vk.PhysicalDeviceVulkan12Properties{ShaderSignedZeroInfNanPreserveFloat32: 1})
	wantError(t, err, "grain needs: shaderInt64, shaderRoundingModeRTEFloat32")

	t.Setenv(settingsVariable, "no-flaot64")
	_, err = Open(0)
	wantError(t, err, `has "no-flaot64": its words are least-limits, minimal`)
}

func TestRanks(t *testing.T) {
	single := backend.Info{Target: target.Target{Lacks: target.Float64}}
	var got []rank
	for _, a := range []*adapter{
		{kind: vk.PhysicalDeviceTypeDiscreteGpu}, {kind: vk.PhysicalDeviceTypeDiscreteGpu, info: single},
		{kind: vk.PhysicalDeviceTypeIntegratedGpu}, {kind: vk.PhysicalDeviceTypeCpu}, {kind: vk.PhysicalDeviceTypeDiscreteGpu, unfit: errClosed},
	} {
		got = append(got, a.rank())
	}
	if want := []rank{discreteWithFloat64, discrete, otherGPU, software, unfit}; !slices.Equal(got, want) {
		t.Errorf("the ranks are %v, want %v", got, want)
	}
}

func TestShowsCard(t *testing.T) {
	for _, c := range []struct {
		address, vendor string
		want            bool
	}{
		{"0000:03:00.0", "0x1002", true}, {"0000:03:00.0", "0x8086", true},
		{"0000:00:02.0", "0x8086", false}, {"0000:00:01.0", "0x1af4", false},
	} {
		root := t.TempDir()
		device, node := filepath.Join(root, c.address), filepath.Join(root, "renderD128")
		if err := os.Mkdir(device, 0o777); err != nil {
			t.Skipf("this system has no such names: %v", err)
		}
		must(t, os.Mkdir(node, 0o777))
		must(t, os.WriteFile(filepath.Join(device, "vendor"), []byte(c.vendor+"\n"), 0o666))
		must(t, os.Symlink(device, filepath.Join(node, "device")))
		if got := showsCard(root); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestDryValidates(t *testing.T) {
	p, d := stepProgram, dry(t, FullTarget)
	_, err := d.Compile(p)
	must(t, err)
	_, err = d.Compile(backend.Program{Text: p.Text[:len(p.Text)-4]})
	wantError(t, err, "OpFunctionEnd")
}

// The layers' silence means something only if they would end a program that lacks a barrier.
func TestValidationEndsAProgramWithAHazard(t *testing.T) {
	r := newRig(t)
	if !r.settings.validate {
		t.Skipf("$%s does not ask for validation", settingsVariable)
	}
	if os.Getenv("GRAIN_TEST_CHILD") != "" {
		at, err := r.reach(r.zeroed(8), 8)
		must(t, err)
		must(t, r.q.record(func(r *recorder) {
			r.zero(at, 8)
			r.zero(at, 8)
		}))
		return
	}
	child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GRAIN_TEST_CHILD=1")
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), "WRITE-AFTER-WRITE") {
		t.Errorf("the child ended with %v, and printed:\n%s", err, out)
	}
}
