//go:build !grain_nodl

package ffi

import "errors"

func loadFromMemory([]byte, uint64) (Library, error) { return 0, errors.ErrUnsupported }
