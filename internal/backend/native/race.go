//go:build race

package native

import (
	"reflect"
	"runtime"
)

// countersCallRaceDetector reports whether this package has been built for coverage as well, as -coverpkg=all does.
// Then each of its statements calls into the race detector, which ends the program outside Go. Only the code shows that:
// counters make an empty function long.
func countersCallRaceDetector() bool {
	entry := reflect.ValueOf(empty).Pointer()
	return runtime.FuncForPC(entry+64).Entry() == entry
}

//go:norace
func empty() {}
