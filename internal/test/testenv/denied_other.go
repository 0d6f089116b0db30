//go:build !linux

package testenv

import "testing"

// DenyExecutableMemory skips the test.
func DenyExecutableMemory(t testing.TB) {
	t.Skip("only Linux lets a process give up executable memory")
}
