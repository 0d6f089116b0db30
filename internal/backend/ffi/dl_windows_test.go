//go:build (amd64 || arm64) && !grain_nodl

package ffi

import (
	"strings"
	"testing"
	"unsafe"
)

func TestCallsTheSystem(t *testing.T) {
	lib, err := Open("kernel32.dll")
	if err != nil {
		t.Fatal(err)
	}
	defer lib.Close()
	length, err := lib.Func("lstrlenA")
	if err != nil {
		t.Fatal(err)
	}
	if n := length.Call(uintptr(unsafe.Pointer(CString("grain")))); int32(n) != 5 {
		t.Errorf("the length is %d", n)
	}
	scale, err := lib.Func("MulDiv")
	if err != nil {
		t.Fatal(err)
	}
	if n := new(Frame).Call(scale, 6, 35, 10); int32(n) != 21 {
		t.Errorf("6 × 35 / 10 is %d", n)
	}
	if _, err := lib.Func("missing"); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("the error for a missing function is %v", err)
	}
	if _, err := Open("missing.dll"); err == nil || !strings.Contains(err.Error(), "missing.dll") {
		t.Errorf("the error for a missing library is %v", err)
	}
}
