package cuda

import "github.com/grainhpc/grain/internal/backend"

// Dry returns a device that plans launches as a large GPU of the given architecture would, and compiles them with NVRTC,
// but runs nothing.
func Dry(arch string) backend.Device {
	return backend.Dry(backend.Info{
		Name: "cuda (dry)", Model: arch, Target: TargetFor(arch), Units: 132, Concurrency: 132 * 2048, CacheBytes: 50 << 20,
		MaxGroups: 1<<31 - 1, MaxThreads: 1024, MaxShared: 227 << 10, MaxCluster: portableCluster,
	}, func(source string) error {
		_, err := CompileFor(arch, source)
		return err
	})
}
