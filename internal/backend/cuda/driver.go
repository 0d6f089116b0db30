package cuda

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A function is one of the driver's, all of which return a CUresult.
type function struct {
	name  string
	since version // before which it is not looked up, nor called
	ffi.Func
}

var functions []*function

func declare(name string) *function { return declareSince(oldestDriver, name) }

func declareSince(v version, name string) *function {
	f := &function{name: name, since: v}
	functions = append(functions, f)
	return f
}

// The suffixes are those that cuda.h adds. Every driver for CUDA 12 has all of these.
var (
	cuInit                    = declare("cuInit")
	cuDriverGetVersion        = declare("cuDriverGetVersion")
	cuGetErrorName            = declare("cuGetErrorName")
	cuGetErrorString          = declare("cuGetErrorString")
	cuDeviceGetCount          = declare("cuDeviceGetCount")
	cuDeviceGet               = declare("cuDeviceGet")
	cuDeviceGetName           = declare("cuDeviceGetName")
	cuDeviceGetAttribute      = declare("cuDeviceGetAttribute")
	cuDeviceTotalMem          = declare("cuDeviceTotalMem_v2")
	cuDevicePrimaryCtxRetain  = declare("cuDevicePrimaryCtxRetain")
	cuDevicePrimaryCtxRelease = declare("cuDevicePrimaryCtxRelease_v2")
	cuCtxSetCurrent           = declare("cuCtxSetCurrent")

	cuMemAlloc      = declare("cuMemAlloc_v2")
	cuMemFree       = declare("cuMemFree_v2")
	cuMemHostAlloc  = declare("cuMemHostAlloc")
	cuMemFreeHost   = declare("cuMemFreeHost")
	cuMemcpyAsync   = declare("cuMemcpyAsync")
	cuMemsetD8Async = declare("cuMemsetD8Async")

	cuModuleLoadData    = declare("cuModuleLoadDataEx")
	cuModuleUnload      = declare("cuModuleUnload")
	cuModuleGetFunction = declare("cuModuleGetFunction")
	cuFuncGetAttribute  = declare("cuFuncGetAttribute")
	cuFuncSetAttribute  = declare("cuFuncSetAttribute")
	cuOccupancy         = declare("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	cuMaxClusterSize    = declare("cuOccupancyMaxPotentialClusterSize")
	cuLaunchKernelEx    = declare("cuLaunchKernelEx")

	cuStreamCreate      = declare("cuStreamCreate")
	cuStreamDestroy     = declare("cuStreamDestroy_v2")
	cuStreamQuery       = declare("cuStreamQuery")
	cuStreamSynchronize = declare("cuStreamSynchronize")
	cuStreamWaitEvent   = declare("cuStreamWaitEvent")
	cuEventCreate       = declare("cuEventCreate")
	cuEventDestroy      = declare("cuEventDestroy_v2")
	cuEventRecord       = declare("cuEventRecord")
)

// Constants of cuda.h.
const (
	errorOutOfMemory = 2
	errorNoDevice    = 100

	deviceMaxThreads      = 1
	deviceMaxGridX        = 5
	deviceWarpSize        = 10
	deviceKHz             = 13
	deviceMultiprocessors = 16
	deviceMemoryKHz       = 36
	deviceBusBits         = 37
	deviceL2Bytes         = 38
	deviceThreadsPerUnit  = 39
	deviceMajor           = 75
	deviceMinor           = 76
	deviceDoubleRatio     = 87
	deviceMaxSharedOptIn  = 97
	deviceClusterLaunch   = 120

	funcMaxThreads         = 0
	funcStaticShared       = 1
	funcLocalBytes         = 3
	funcRegisters          = 4
	funcMaxDynamicShared   = 8
	funcNonPortableCluster = 14

	jitErrorLog     = 5
	jitErrorLogSize = 6

	streamNonBlocking  = 1
	eventDisableTiming = 2
	hostAllocPortable  = 1
	hostAllocDeviceMap = 2
	launchClusterDim   = 4
)

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	grid, block [3]uint32
	shared      uint32
	stream      uintptr
	attributes  *launchAttribute
	count       uint32
}

// launchAttribute is CUlaunchAttribute.
type launchAttribute struct {
	id, _ uint32
	value [16]uint32
}

// A version is one of CUDA, with 12030 for 12.3.
type version int32

func (v version) String() string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

const (
	oldestDriver     version = 12000
	firstAtomicPairs version = 12030
)

func driverLibrary() string {
	if runtime.GOOS == "windows" {
		return "nvcuda.dll"
	}
	return "libcuda.so.1"
}

// loadDriver starts the driver, and returns the version of CUDA that it runs.
var loadDriver = sync.OnceValues(func() (version, error) {
	lib, err := ffi.Open(driverLibrary())
	if err != nil {
		return 0, fmt.Errorf("no NVIDIA driver: %w", err)
	}
	lookUp := func(after, upTo version) (err error) {
		for _, f := range functions {
			if err == nil && after < f.since && f.since <= upTo {
				f.Func, err = lib.Func(f.name)
			}
		}
		return err
	}
	if err := lookUp(0, oldestDriver); err != nil {
		return 0, fmt.Errorf("the NVIDIA driver is older than CUDA 12: %w", err)
	}
	if status := cuInit.Call(0); int32(status) == errorNoDevice {
		return 0, fmt.Errorf("no NVIDIA GPU: %w", cuInit.check(status))
	} else if err := cuInit.check(status); err != nil {
		return 0, fmt.Errorf("the NVIDIA driver does not start: %w", err)
	}
	var v version
	if err := cuDriverGetVersion.call(uintptr(unsafe.Pointer(&v))); err != nil {
		return 0, err
	}
	if v < oldestDriver {
		return 0, fmt.Errorf("the NVIDIA driver is older than CUDA 12: it runs %v", v)
	}
	if err := lookUp(oldestDriver, v); err != nil {
		return 0, fmt.Errorf("the NVIDIA driver lacks a function of CUDA %v: %w", v, err)
	}
	return v, nil
})

//go:uintptrescapes
func (f *function) call(args ...uintptr) error { return f.check(f.Call(args...)) }

// callIn is call without allocation, on the terms of [ffi.Frame.Call].
func (f *function) callIn(frame *ffi.Frame, args ...uintptr) error {
	return f.check(frame.Call(f.Func, args...))
}

func (f *function) check(status uintptr) error {
	if int32(status) == 0 {
		return nil
	}
	return &driverError{f.name, int32(status)}
}

type driverError struct {
	call   string
	status int32
}

func (e *driverError) Error() string {
	var name, text *byte
	cuGetErrorName.Call(uintptr(e.status), uintptr(unsafe.Pointer(&name)))
	cuGetErrorString.Call(uintptr(e.status), uintptr(unsafe.Pointer(&text)))
	if name == nil {
		return fmt.Sprintf("%s: CUDA error %d", e.call, e.status)
	}
	return fmt.Sprintf("%s: %s (%s)", e.call, ffi.GoString(text), ffi.GoString(name))
}

func (e *driverError) Is(target error) bool {
	return target == backend.ErrOutOfMemory && e.status == errorOutOfMemory
}
