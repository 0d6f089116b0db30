// Package doctest checks the README, the manual and the doc comments. It has no code but its tests.
//
// Every block of code in a page names its language. One of Go is a program or a fragment:
//
//   - A program is in package main, and is run by go tool grain. The next block must be marked text, and hold what it prints.
//   - A fragment is some statements, some declarations, or a file of another package, and is type-checked.
//     It need not use all that it declares, nor import grain's packages or the common standard ones.
//
// A comment, which readers do not see, declares what the fragments after it take for granted, up to the next such comment:
//
//	<!-- given
//	var space *grain.Space
//	var x grain.View1[float64]
//	-->
//
// The names of grain in the last column of the porting guide's tables must exist.
package doctest
