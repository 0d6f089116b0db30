//go:build unix

package bundle

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOpen(t *testing.T) {
	dir := t.TempDir()
	program, path := filepath.Join(dir, "program"), filepath.Join(dir, "program.grain")
	if _, err := Open(path, program); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error for a missing bundle is %v", err)
	}
	must(t, syscall.Mkfifo(path, 0o600))
	_, err := Open(path, program)
	refused(t, err, "not a regular file")
	refused(t, sample().Write(path), "not a regular file")
	must(t, os.Remove(path))

	must(t, sample().Write(path))
	for _, mode := range []fs.FileMode{0o664, 0o646} {
		must(t, os.Chmod(path, mode))
		_, err := Open(path, program)
		refused(t, err, "other users can write it")
	}
	must(t, sample().Write(path))
	_, err = Open(path, program)
	must(t, err)

	t.Run("another owner", func(t *testing.T) {
		const other = 54321
		if err := os.Chown(path, other, -1); err != nil {
			t.Skipf("only root can give a file away: %v", err)
		}
		must(t, os.WriteFile(program, nil, 0o700))
		_, err := Open(path, program)
		refused(t, err, "belongs to another user")
		must(t, os.Chown(program, other, -1))
		_, err = Open(path, program)
		must(t, err)
	})
}
