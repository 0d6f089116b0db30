package jit

import (
	"os"
	"slices"
	"strings"
)

// OnCray reports whether the modules of the Cray Programming Environment are loaded. There cc is a wrapper, which links
// the loaded MPI, and which is one file whatever compiler, processor and libraries the modules have chosen.
func OnCray() bool { return os.Getenv("CRAYPE_VERSION") != "" }

// crayChoices returns the settings by which modules steer that wrapper, for a compiler's identity, or "" on other systems.
func crayChoices() string {
	if !OnCray() {
		return ""
	}
	choices := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !slices.ContainsFunc(crayPrefixes, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
	slices.Sort(choices)
	return "\x00" + strings.Join(choices, "\x00")
}

// None of these differs between the ranks of a job, or between jobs, as some others that start with CRAY may.
var crayPrefixes = []string{
	"LOADEDMODULES=", "PKG_CONFIG_PATH=", "PE_", "CRAYPE_", "CRAY_MPICH_", "CRAY_CPU_TARGET=", "CRAY_ACCEL_TARGET=",
}
