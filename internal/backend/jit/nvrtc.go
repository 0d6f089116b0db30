package jit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// An NVRTC is NVIDIA's run-time compiler for CUDA C++. It is loaded by the first use that misses the cache.
type NVRTC struct{ path, identity string }

// String returns the library's path.
func (n *NVRTC) String() string { return n.path }

// Compile returns a cubin of source, which includes no headers, for an architecture such as "sm_90".
func (n *NVRTC) Compile(cache *Cache, arch, source string) ([]byte, error) {
	if strings.ContainsRune(source, 0) {
		return nil, errors.New("CUDA source has a zero byte in it")
	}
	flags := []string{
		"--gpu-architecture=" + arch, "--std=c++17",
		"--fmad=false", // the source spells out every fusion that Go allows
		"--device-as-default-execution-space", "--device-int128",
	}
	return cache.Build(Recipe{Source: source, Machine: arch, Compiler: n.identity, Flags: flags}, func() ([]byte, error) {
		lib, err := n.library()
		if err != nil {
			return nil, err
		}
		cubin, ptx, err := lib.compile(source, flags)
		if err == nil && misassembled(ptx) {
			cubin, _, err = lib.compile(source, append(slices.Clip(flags), "--ptxas-options="+unoptimised))
		}
		return cubin, err
	})
}

// Architectures returns the compute capabilities that n compiles for, with 90 for sm_90, or an error if it cannot compile at all.
// The answer is kept in the cache, so that a program whose kernels are there does not load n.
func (n *NVRTC) Architectures(cache *Cache) (known []int, err error) {
	answer, err := cache.cached(Recipe{Machine: "architectures", Compiler: n.identity}, func() ([]byte, error) {
		lib, err := n.library()
		if err != nil {
			return nil, err
		}
		known, err := lib.architectures()
		if err != nil {
			return nil, err
		}
		// A copy of the library that lacks its builtins fails only here.
		flag := fmt.Sprint("--gpu-architecture=sm_", slices.Max(known))
		if _, _, err := lib.compile(`extern "C" __global__ void probe() {}`, []string{flag}); err != nil {
			return nil, err
		}
		return json.Marshal(known)
	})
	if err == nil {
		err = json.Unmarshal(answer, &known)
	}
	return known, err
}

// nvrtcs maps a path to the function that loads it once.
var nvrtcs sync.Map

func (n *NVRTC) library() (*nvrtcLib, error) {
	load, _ := nvrtcs.LoadOrStore(n.path, sync.OnceValues(n.load))
	lib, err := load.(func() (*nvrtcLib, error))()
	if err != nil {
		return nil, fmt.Errorf("loading NVRTC: %w", err)
	}
	return lib, nil
}

type nvrtcLib struct {
	version, archCount, archs, errorString                               ffi.Func
	create, destroy, build, logSize, log, cubinSize, cubin, ptxSize, ptx ffi.Func

	speedups []string // flags that this version has, and that do not change the code
}

func (n *NVRTC) load() (*nvrtcLib, error) {
	// NVRTC asks the loader for its builtins by name, which fails off the loader's path unless they are loaded already.
	dir, name := filepath.Split(n.path)
	builtins := strings.Replace(name, "libnvrtc", "libnvrtc-builtins", 1)
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if strings.HasPrefix(f.Name(), builtins) {
			ffi.Open(dir + f.Name()) // if it is needed and fails, NVRTC's log says so
		}
	}
	so, err := ffi.Open(n.path)
	if err != nil {
		return nil, err
	}
	l := new(nvrtcLib)
	for name, f := range map[string]*ffi.Func{
		"nvrtcVersion": &l.version, "nvrtcGetErrorString": &l.errorString,
		"nvrtcGetNumSupportedArchs": &l.archCount, "nvrtcGetSupportedArchs": &l.archs,
		"nvrtcCreateProgram": &l.create, "nvrtcDestroyProgram": &l.destroy, "nvrtcCompileProgram": &l.build,
		"nvrtcGetProgramLogSize": &l.logSize, "nvrtcGetProgramLog": &l.log,
		"nvrtcGetCUBINSize": &l.cubinSize, "nvrtcGetCUBIN": &l.cubin, "nvrtcGetPTXSize": &l.ptxSize, "nvrtcGetPTX": &l.ptx,
	} {
		if *f, err = so.Func(name); err != nil {
			return nil, err
		}
	}
	var major, minor int32
	l.version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	if major > 12 || minor >= 4 {
		l.speedups = []string{"--minimal"} // leaves textures and the device runtime undeclared
	}
	return l, nil
}

func (l *nvrtcLib) architectures() (known []int32, err error) {
	var n int32
	if err := l.check("nvrtcGetNumSupportedArchs", l.archCount.Call(uintptr(unsafe.Pointer(&n)))); err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, errors.New("nvrtcGetNumSupportedArchs: there are none")
	}
	known = make([]int32, n)
	return known, l.check("nvrtcGetSupportedArchs", l.archs.Call(uintptr(unsafe.Pointer(&known[0]))))
}

func (l *nvrtcLib) compile(source string, flags []string) (cubin, ptx []byte, err error) {
	var program uintptr
	status := l.create.Call(uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(ffi.CString(source))), uintptr(unsafe.Pointer(ffi.CString("kernel.cu"))), 0, 0, 0)
	if err := l.check("nvrtcCreateProgram", status); err != nil {
		return nil, nil, err
	}
	defer func() { l.destroy.Call(uintptr(unsafe.Pointer(&program))) }()

	var options []*byte
	for _, f := range slices.Concat(flags, l.speedups) {
		options = append(options, ffi.CString(f))
	}
	build := func() { status = l.build.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0]))) }
	if err := ffi.KeepSignals(build); err != nil {
		return nil, nil, err
	}
	runtime.KeepAlive(options)
	if err := l.check("nvrtcCompileProgram", status); err != nil {
		log, _ := l.output("nvrtcGetProgramLog", program, l.logSize, l.log)
		return nil, nil, fmt.Errorf("%w%s", err, head(log[:min(len(log), logBytes)]))
	}
	if cubin, err = l.output("nvrtcGetCUBIN", program, l.cubinSize, l.cubin); err == nil {
		ptx, err = l.output("nvrtcGetPTX", program, l.ptxSize, l.ptx)
	}
	return cubin, ptx, err
}

// output reads one of a program's results, through the pair of functions that give its size and its bytes.
func (l *nvrtcLib) output(name string, program uintptr, size, get ffi.Func) ([]byte, error) {
	var n uint64
	if err := l.check(name+"Size", size.Call(program, uintptr(unsafe.Pointer(&n)))); err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, fmt.Errorf("%s: there is no output", name)
	}
	b := make([]byte, n)
	return b, l.check(name, get.Call(program, uintptr(unsafe.Pointer(&b[0]))))
}

func (l *nvrtcLib) check(name string, status uintptr) error {
	if int32(status) == 0 {
		return nil
	}
	text := l.errorString.Call(status) // a static C string
	return fmt.Errorf("%s: %s", name, ffi.GoString(*(**byte)(unsafe.Pointer(&text))))
}
