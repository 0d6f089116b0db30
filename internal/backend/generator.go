package backend

import (
	"fmt"
	"os"
)

// OwnGenerator reports whether $GRAIN_GENERATOR asks for grain's own machine code and PTX, in place of a C compiler's.
func OwnGenerator() (bool, error) {
	switch name := os.Getenv("GRAIN_GENERATOR"); name {
	case "":
		return false, nil
	case "own":
		return true, nil
	default:
		return false, fmt.Errorf(`GRAIN_GENERATOR must be "own" or empty, not %q`, name)
	}
}
