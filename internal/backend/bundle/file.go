package bundle

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const suffix = ".grain"

// Path returns where the bundle of a program is: at $GRAIN_BUNDLE, or else beside it.
func Path(program string) string { return cmp.Or(os.Getenv("GRAIN_BUNDLE"), program+suffix) }

// Open reads the bundle at path. It holds code, so it is refused unless only this user, root and the owner of program
// can write it. The error for a file that is not there wraps [fs.ErrNotExist].
func Open(path, program string) (*Bundle, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|openAtOnce, 0)
	if err != nil {
		return nil, fmt.Errorf("opening the bundle: %w", err)
	}
	defer f.Close()
	b, err := readTrusted(f, program)
	if err != nil {
		return nil, fmt.Errorf("the bundle %s is refused: %w", path, err)
	}
	return b, nil
}

// readTrusted checks the open file, since whoever can write its folder can swap it.
func readTrusted(f *os.File, program string) (*Bundle, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, irregular(info)
	}
	if err := trusted(info, program); err != nil {
		return nil, err
	}
	return Read(f, info.Size())
}

func irregular(info fs.FileInfo) error {
	return fmt.Errorf("it is not a regular file (mode %v)", info.Mode())
}

// Write stores b at path, where everyone can read it. A reader finds the old file or the new one, whole.
func (b *Bundle) Write(path string) error {
	if err := b.write(path); err != nil {
		return fmt.Errorf("writing the bundle %s: %w", path, err)
	}
	return nil
}

func (b *Bundle) write(path string) error {
	const mode fs.FileMode = 0o644
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return irregular(info) // the rename would replace even a device
	}
	data, err := b.encode()
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Chmod(mode), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
