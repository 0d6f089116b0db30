//go:build !unix

package bundle

import "io/fs"

const openAtOnce = 0

// trusted accepts any file, since these systems load no compiled code.
func trusted(fs.FileInfo, string) error { return nil }
