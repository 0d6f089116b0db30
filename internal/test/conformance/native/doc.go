// Package native tests the sharing of memory and streams with other libraries. It has no code but its tests,
// in which a space that was opened separately plays the other library.
package native
