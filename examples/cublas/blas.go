//go:build linux && (amd64 || arm64) && !grain_nodl

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/grainhpc/grain"
)

// A blas is a cuBLAS handle that queues its work on the stream of a space.
type blas struct {
	space  *grain.Space
	handle uintptr

	create    func(handle *uintptr) int32
	destroy   func(handle uintptr) int32
	setStream func(handle, stream uintptr) int32
	explain   func(status int32) string
	dgemm     func(handle uintptr, transposeA, transposeB, m, n, k int32,
		alpha *float64, a unsafe.Pointer, lda int32, b unsafe.Pointer, ldb int32, beta *float64, c unsafe.Pointer, ldc int32) int32
}

var errNoLibrary = errors.New("no cuBLAS: install the CUDA toolkit or conda-forge's libcublas, and put it on the loader's path")

func newBLAS(space *grain.Space) (*blas, error) {
	if !strings.HasPrefix(space.Name(), "cuda") {
		return nil, fmt.Errorf("cuBLAS needs a cuda space, not %s", space.Name())
	}
	lib, err := purego.Dlopen("libcublas.so.13", purego.RTLD_NOW)
	if err != nil {
		if lib, err = purego.Dlopen("libcublas.so.12", purego.RTLD_NOW); err != nil {
			return nil, fmt.Errorf("%w: %w", errNoLibrary, err)
		}
	}
	b := &blas{space: space}
	purego.RegisterLibFunc(&b.create, lib, "cublasCreate_v2")
	purego.RegisterLibFunc(&b.destroy, lib, "cublasDestroy_v2")
	purego.RegisterLibFunc(&b.setStream, lib, "cublasSetStream_v2")
	purego.RegisterLibFunc(&b.explain, lib, "cublasGetStatusString")
	purego.RegisterLibFunc(&b.dgemm, lib, "cublasDgemm_v2")

	// A handle belongs to the context that is current when it is made, and Native makes that the space's.
	return b, space.Native("cublasCreate", func(n *grain.Native) error {
		if err := b.check("cublasCreate", b.create(&b.handle)); err != nil {
			return err
		}
		return b.check("cublasSetStream", b.setStream(b.handle, n.Stream()))
	})
}

func (b *blas) close() error {
	return b.space.Native("cublasDestroy", func(*grain.Native) error { return b.check("cublasDestroy", b.destroy(b.handle)) })
}

func (b *blas) check(call string, status int32) error {
	if status != 0 {
		return fmt.Errorf("%s: %s", call, b.explain(status))
	}
	return nil
}

// multiply queues c = x·y, for column-major views whose shapes fit together.
func (b *blas) multiply(c, x, y grain.View2[float64]) error {
	m, n, k := c.Extent(0), c.Extent(1), x.Extent(1)
	if max(m, n, k) > math.MaxInt32 {
		return fmt.Errorf("an extent of %d: the limit of cublasDgemm is %d", max(m, n, k), math.MaxInt32)
	}
	leading := func(v grain.View2[float64]) int32 { return int32(max(v.Stride(1), 1)) }
	return b.space.Native("cublasDgemm", func(native *grain.Native) error {
		px, errX := grain.Address(native, x)
		py, errY := grain.Address(native, y)
		pc, errC := grain.Address(native, c)
		if err := cmp.Or(errX, errY, errC); err != nil {
			return err
		}
		const asItIs = 0 // CUBLAS_OP_N
		alpha, beta := 1.0, 0.0
		return b.check("cublasDgemm", b.dgemm(b.handle, asItIs, asItIs, int32(m), int32(n), int32(k),
			&alpha, px, leading(x), py, leading(y), &beta, pc, leading(c)))
	})
}
