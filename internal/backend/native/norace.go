//go:build !race

package native

func countersCallRaceDetector() bool { return false }
