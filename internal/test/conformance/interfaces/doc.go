// Package interfaces tests the interface values that a kernel captures. It has no code but its tests.
package interfaces
