//go:build long

package cuda

// DriverFunctions returns the names that a driver must define.
func DriverFunctions() (names []string) {
	for _, f := range functions {
		names = append(names, f.name)
	}
	return names
}
