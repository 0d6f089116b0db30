package vulkan

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/grainhpc/grain/internal/backend"
)

// The targets of dry devices.
const (
	FullTarget    = "vulkan-full"    // a large GPU with warps and every optional feature
	MinimalTarget = "vulkan-minimal" // none of those, and the least limits
)

// Dry returns a device that plans launches for a target, but runs nothing. It has spirv-val check each module.
// It returns nil for another back end's target.
func Dry(target string) (backend.Device, error) {
	info := newInfo(target)
	info.Name = "vulkan (dry)"
	switch target {
	case FullTarget:
		info.Target.WarpSize, info.Target.FMA = warpSize, true
		info.Units, info.Concurrency, info.MaxThreads, info.MaxShared = 132, 132*2048, mostThreads, sharedForLaunch(48<<10)
	case MinimalTarget:
		info.Target.SoftFMA = true
		for _, o := range optional {
			info.Target.Lacks |= o.features
		}
	default:
		return nil, nil
	}
	validator, err := findValidator()
	if err != nil {
		return nil, err
	}
	return backend.Dry(info, func(module string) error {
		cmd := exec.Command(validator, "--target-env", "vulkan"+versionString(apiVersion), "--uniform-buffer-standard-layout", "-")
		cmd.Stdin = strings.NewReader(module)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("spirv-val: %w\n%s", err, bytes.TrimSpace(out))
		}
		return nil
	}), nil
}

// findValidator returns the path of spirv-val, in $VULKAN_SDK or on the PATH.
func findValidator() (string, error) {
	const name = "spirv-val"
	if sdk := os.Getenv("VULKAN_SDK"); sdk != "" {
		if path, err := exec.LookPath(filepath.Join(sdk, "bin", name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is neither in $VULKAN_SDK/bin nor on the PATH", name)
	}
	return path, nil
}
