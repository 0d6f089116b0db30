package vulkan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A rank orders devices, the best first.
type rank int

const (
	discreteWithFloat64 rank = iota
	discrete
	otherGPU
	software
	unfit
)

func (a *adapter) rank() rank {
	switch {
	case a.unfit != nil:
		return unfit
	case a.isSoftware():
		return software
	case a.kind != vk.PhysicalDeviceTypeDiscreteGpu:
		return otherGPU
	case !a.info.Target.Has(target.Float64):
		return discrete
	}
	return discreteWithFloat64
}

// adapters returns the machine's devices by rank, which is the order of their indices.
func adapters() (all []*adapter, err error) {
	s, err := readSettings()
	if err != nil {
		return nil, err
	}
	instance, err := loadInstance()
	if err != nil {
		return nil, err
	}
	handles, err := enumerate(func(count *uint32, into *vk.Handle) error {
		return vk.EnumeratePhysicalDevices.Try(uintptr(instance), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(into)))
	})
	if err != nil {
		return nil, fmt.Errorf("no Vulkan device: %w", err)
	}
	for _, h := range handles {
		all = append(all, newAdapter(h, s))
	}
	slices.SortStableFunc(all, func(a, b *adapter) int { return cmp.Compare(a.rank(), b.rank()) })
	return all, nil
}

// Count returns the number of devices that the drivers see. It opens none.
func Count() (int, error) {
	all, err := adapters()
	return len(all), err
}

// Choose returns the index of the device for a process whose turn that is, among those of the best rank.
func Choose(turn int) (int, error) {
	if turn == 0 {
		return 0, nil
	}
	all, err := adapters()
	best := 1
	for best < len(all) && all[best].rank() == all[0].rank() {
		best++
	}
	return turn % best, err
}

// Accelerates reports whether the first device is a discrete GPU with float64. It loads no driver where the system shows no such card.
func Accelerates() bool {
	if runtime.GOOS != "windows" && !showsCard("/sys/class/drm") {
		return false
	}
	all, _ := adapters()
	return len(all) > 0 && all[0].rank() == discreteWithFloat64
}

// showsCard reports whether Linux lists, in a folder, a GPU that may be discrete: one on PCI, from a maker of cards,
// and not at the address that Intel keeps for its integrated ones.
func showsCard(folder string) bool {
	const amd, nvidia, intel = "0x1002", "0x10de", "0x8086"
	devices, _ := filepath.Glob(filepath.Join(folder, "renderD*", "device"))
	return slices.ContainsFunc(devices, func(device string) bool {
		vendor, _ := os.ReadFile(filepath.Join(device, "vendor"))
		address, _ := os.Readlink(device)
		return slices.Contains([]string{amd, nvidia, intel}, strings.TrimSpace(string(vendor))) && filepath.Base(address) != "0000:00:02.0"
	})
}
