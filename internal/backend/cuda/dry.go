package cuda

import (
	"fmt"
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/jit"
)

// Dry returns devices that compile for a target such as "sm_90", but run nothing. The first plans launches as
// a large GPU of that architecture would. The rest have the other limits of the later GPUs that run the target's code.
func Dry(target string) ([]backend.Device, error) {
	arch, err := parseArchitecture(target)
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(published))
	if !slices.Contains(known, arch) || target != arch.String() { // no GPU looks in a bundle for a name with a suffix
		return nil, fmt.Errorf("%s is not known: the architectures are %v", target, known)
	}
	own, err := backend.OwnGenerator()
	if err != nil {
		return nil, err
	}
	dry := dryNVRTC
	if own {
		dry = dryPTX
	}
	var devices []backend.Device
	planned := map[limits]bool{}
	for _, gpu := range known {
		if l := published[gpu]; slices.Contains(gpu.compatible(), arch) && !planned[l] {
			planned[l] = true
			d, err := dry(arch, dryInfo(arch, l))
			if err != nil {
				return nil, err
			}
			devices = append(devices, d)
		}
	}
	return devices, nil
}

// dryPTX returns a device that has ptxas assemble each kernel, as a driver would.
func dryPTX(arch architecture, info backend.Info) (backend.Device, error) {
	ptxas, err := jit.FindPTXAS()
	if err != nil {
		return nil, err
	}
	cache, err := jit.OpenCache()
	if err != nil {
		return nil, err
	}
	return backend.Dry(info, func(ptx string) error { return ptxas.Check(cache, arch.String(), ptx) }), nil
}

func dryInfo(arch architecture, l limits) backend.Info {
	const units, cacheBytes = 132, 50 << 20 // of an H100
	info := backend.Info{
		Name: "cuda (dry)", Model: arch.String(), Target: arch.target(firstAtomicPairs), Units: units, Concurrency: units * l.resident, CacheBytes: cacheBytes,
		MaxGroups: 1<<31 - 1, MaxThreads: 1024, MaxShared: l.shared,
	}
	if info.Target.Clusters {
		info.MaxCluster = largestCluster
	}
	return info
}
