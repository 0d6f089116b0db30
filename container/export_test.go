package container

import "unsafe"

// HostCopy returns the host's side of d, without telling d.
func HostCopy[T any](d Dual1[T]) []T { return unsafe.Slice(d.host.Data, d.Len()) }
