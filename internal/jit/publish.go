package jit

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
)

// Publish writes a library into the cache as it is, where a profiler can read its symbols after the program has ended.
// It returns the open file, which nobody can swap for another. The file is dropped in time, as entries are.
func (c *Cache) Publish(library []byte) (*os.File, error) {
	if c.dir == "" {
		return nil, errors.New("there is no kernel cache")
	}
	path := c.path(sha256.Sum256(library))
	shard, name := filepath.Split(path)
	if err := os.MkdirAll(shard, 0o700); err != nil {
		return nil, err
	}
	trim(shard, max(c.limit/shards-onDisk(int64(len(library))), 0))
	f, err := os.CreateTemp(shard, name+".*.tmp")
	if err != nil {
		return nil, err
	}
	if _, err = f.Write(library); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		f.Close()
		os.Remove(f.Name())
		return nil, err
	}
	return f, nil
}
