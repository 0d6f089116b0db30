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

// Long skips a test that takes long, for the given reason, unless the build has the tag long and -short is not given.
// A file whose tests are all such, or that takes long to compile, has that tag itself.
func Long(t testing.TB, why string) {
	t.Helper()
	if !IsLong() {
		t.Skipf("%s: give -tags long", why)
	}
}

var long bool

// IsLong reports whether the tests that take long are wanted.
func IsLong() bool { return long && !testing.Short() }

// Data returns the path of a public test file, under the folder that $GRAIN_TEST_DATA names.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("GRAIN_TEST_DATA")
	if root == "" {
		Missing(t, "GRAIN_TEST_DATA does not name the folder of public test files")
	}
	return filepath.Join(root, filepath.Join(elem...))
}
