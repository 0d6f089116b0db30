package toolexec

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// factsMember names the member of a package's archive that holds its facts.
// The linker skips a member whose name is under 16 characters long and is not that of an object.
const factsMember = "grain.facts"

const (
	archiveMagic = "!<arch>\n"
	headerSize   = 60 // name 16, time 12, owner 6, group 6, mode 8, size 10, terminator 2
)

func openArchive(name string, flag int) (*os.File, error) {
	f, err := os.OpenFile(name, flag, 0)
	if err != nil {
		return nil, err
	}
	var magic [len(archiveMagic)]byte
	if _, err := io.ReadFull(f, magic[:]); err != nil || string(magic[:]) != archiveMagic {
		f.Close()
		return nil, fmt.Errorf("%s is not an archive in the format that grain knows, that of Go 1.26", name)
	}
	return f, nil
}

// readMember returns a member of an archive, or nil if there is none of that name.
func readMember(archive, name string) ([]byte, error) {
	f, err := openArchive(archive, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	for offset := int64(len(archiveMagic)); offset < info.Size(); {
		var header [headerSize]byte
		_, readErr := f.ReadAt(header[:], offset)
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		if offset += headerSize; readErr != nil || err != nil || size < 0 || offset+size > info.Size() {
			return nil, fmt.Errorf("the archive %s is damaged", archive)
		}
		if strings.TrimSpace(string(header[:16])) == name {
			return io.ReadAll(io.NewSectionReader(f, offset, size))
		}
		offset += size + size%2
	}
	return nil, nil
}

func appendMember(archive, name string, data []byte) error {
	f, err := openArchive(archive, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s%s", name, 0, 0, 0, 0o644, len(data), data, strings.Repeat("\x00", len(data)%2))
	return errors.Join(err, f.Close())
}
