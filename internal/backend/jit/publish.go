package jit

import (
	"crypto/sha256"
	"errors"
	"os"
)

// Publish writes a library into the cache as it is, where a profiler can read its symbols after the program has ended.
// It returns the open file, which nobody can swap for another. The file is dropped in time, as entries are.
func (c *Cache) Publish(library []byte) (*os.File, error) {
	if c.dir == "" {
		return nil, errors.New("there is no kernel cache")
	}
	return c.write(sha256.Sum256(library), library)
}
