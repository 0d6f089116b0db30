//go:build long

package testenv

func init() { long = true }
