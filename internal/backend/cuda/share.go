package cuda

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// LendContext returns the device's context, and the C function that makes it current on the calling thread,
// for a library that is given the device's addresses. The context then lasts as long as the process.
func (d *device) LendContext() (context uintptr, makeCurrent ffi.Func, err error) {
	err = cuDevicePrimaryCtxRetain.call(uintptr(unsafe.Pointer(&context)), d.handle)
	return context, cuCtxSetCurrent.Func, err
}
