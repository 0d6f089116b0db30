package cuda

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/ffi"
)

// Count returns the number of GPUs that the driver sees. It makes no context on any.
func Count() (int, error) {
	if _, err := loadDriver(); err != nil {
		return 0, err
	}
	var n int32
	err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&n)))
	return int(n), err
}

// LendContext returns the device's context, and the C function that makes it current on the calling thread,
// for a library that is given the device's addresses. The context then lasts as long as the process.
func (d *device) LendContext() (context uintptr, makeCurrent ffi.Func, err error) {
	err = cuDevicePrimaryCtxRetain.call(uintptr(unsafe.Pointer(&context)), d.handle)
	return context, cuCtxSetCurrent.Func, err
}
