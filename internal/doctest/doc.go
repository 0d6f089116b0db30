// Package doctest runs the programs in the README and the manual. It has no code but its test.
//
// A program is a fenced block of Go that starts with "package main".
// The next fenced block must be marked text, and hold what the program prints.
package doctest
