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

// Data returns the path of a public test file, under the folder that $GRAIN_TEST_DATA names.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("GRAIN_TEST_DATA")
	if root == "" {
		Missing(t, "GRAIN_TEST_DATA does not name the folder of public test files")
	}
	return filepath.Join(root, filepath.Join(elem...))
}
