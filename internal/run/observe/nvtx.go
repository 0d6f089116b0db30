package observe

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// An nvtx is NVIDIA's library for marking ranges in Nsight. The methods of a nil one do nothing.
type nvtx struct{ rangePush, rangePop, rangeStart, rangeEnd ffi.Func }

// underNsight reports whether a tool has named the library that NVTX passes its calls to. Without one they do nothing.
func underNsight() bool { return os.Getenv("NVTX_INJECTION64_PATH") != "" }

func attachedNVTX() *nvtx {
	if !underNsight() {
		return nil
	}
	return loadedNVTX()
}

// A program must still run under a tool on a machine that lacks the library.
var loadedNVTX = sync.OnceValue(func() *nvtx {
	n, err := loadNVTX()
	if err != nil {
		fmt.Fprintf(os.Stderr, "grain: the profiler will see no NVTX ranges: %v\n", err)
	}
	return n
})

// openNVTX looks on the loader's path, and then where CUDA's toolkit is usually installed.
func openNVTX() (ffi.Library, error) {
	dirs := []string{""}
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), "/usr/local/cuda", os.Getenv("CONDA_PREFIX")} {
		if root != "" {
			dirs = append(dirs, filepath.Join(root, "lib64"), filepath.Join(root, "lib"))
		}
	}
	for _, dir := range dirs {
		for _, name := range []string{"libnvtx3interop.so.1", "libnvToolsExt.so.1"} { // from CUDA 12.9, and before
			if lib, err := ffi.Open(filepath.Join(dir, name)); err == nil {
				return lib, nil
			}
		}
	}
	return 0, errors.New("neither libnvtx3interop.so.1 nor libnvToolsExt.so.1 can be loaded: install the CUDA toolkit, or conda-forge's cuda-nvtx")
}

func loadNVTX() (*nvtx, error) {
	lib, err := openNVTX()
	if err != nil {
		return nil, err
	}
	n := new(nvtx)
	for name, f := range map[string]*ffi.Func{
		"nvtxRangePushA": &n.rangePush, "nvtxRangePop": &n.rangePop, "nvtxRangeStartA": &n.rangeStart, "nvtxRangeEnd": &n.rangeEnd,
	} {
		if *f, err = lib.Func(name); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// message returns text as a C string, which a zero byte would cut short.
func message(text string) unsafe.Pointer {
	return unsafe.Pointer(ffi.CString(strings.ReplaceAll(text, "\x00", " ")))
}

// push opens a range of the calling thread, and keeps the goroutine there until pop.
// That is how a tool knows which of the driver's calls are inside it.
func (n *nvtx) push(name string) {
	if n != nil {
		runtime.LockOSThread()
		n.rangePush.Call(uintptr(message(name)))
	}
}

func (n *nvtx) pop() {
	if n != nil {
		n.rangePop.Call()
		runtime.UnlockOSThread()
	}
}

// start opens a range of the process, which any thread may end.
func (n *nvtx) start(name string) uintptr {
	if n == nil {
		return 0
	}
	return n.rangeStart.Call(uintptr(message(name)))
}

func (n *nvtx) end(id uintptr) {
	if n != nil {
		n.rangeEnd.Call(id)
	}
}
