// Package identity tests that a kernel knows types, methods and func values exactly as Go does. It has no code but its tests.
package identity
