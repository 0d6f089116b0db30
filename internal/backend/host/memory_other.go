//go:build !linux

package host

func adviseHuge([]byte) {}

func canMap(int) error { return nil }
