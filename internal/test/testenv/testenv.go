// Package testenv tells tests which optional parts this machine has.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of an optional part. CI installs every part, so there it fails the test.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Long skips a test that takes long, for the given reason, unless $GRAIN_TEST_LONG is set and -short is not.
func Long(t testing.TB, why string) {
	t.Helper()
	if !IsLong() {
		t.Skipf("%s: set GRAIN_TEST_LONG=1", why)
	}
}

// IsLong reports whether the tests that take long are wanted.
func IsLong() bool { return os.Getenv("GRAIN_TEST_LONG") != "" && !testing.Short() }

// Data returns the path of a public test file, under the folder that $GRAIN_TEST_DATA names.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("GRAIN_TEST_DATA")
	if root == "" {
		Missing(t, "GRAIN_TEST_DATA does not name the folder of public test files")
	}
	return filepath.Join(root, filepath.Join(elem...))
}
