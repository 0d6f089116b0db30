package toolexec

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The members of a package's archive that matter here.
// The linker skips one whose name is under 16 characters long and is not that of an object.
const (
	objectMember = "_go_.o"
	factsMember  = "grain.facts"
)

const (
	archiveMagic = "!<arch>\n"
	headerSize   = 60 // name 16, time 12, owner 6, group 6, mode 8, size 10, terminator 2
)

// An archive is what the compiler makes of a package.
type archive struct{ members []member }

type member struct {
	name string
	data []byte
}

// readArchive reads the named members of an archive, or all of them if none is named.
func readArchive(name string, only ...string) (*archive, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var magic [len(archiveMagic)]byte
	if _, err := io.ReadFull(f, magic[:]); err != nil || string(magic[:]) != archiveMagic {
		return nil, fmt.Errorf("%s is not an archive in the format that grain knows", name)
	}
	a := new(archive)
	for offset := int64(len(magic)); offset < info.Size(); {
		var header [headerSize]byte
		_, readErr := f.ReadAt(header[:], offset)
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		if offset += headerSize; readErr != nil || err != nil || size < 0 || offset+size > info.Size() {
			return nil, fmt.Errorf("the archive %s is damaged", name)
		}
		if m := (member{name: strings.TrimSpace(string(header[:16]))}); only == nil || slices.Contains(only, m.name) {
			m.data = make([]byte, size)
			if _, err := f.ReadAt(m.data, offset); err != nil {
				return nil, err
			}
			a.members = append(a.members, m)
		}
		offset += size + size%2
	}
	return a, nil
}

func (a *archive) index(name string) int {
	return slices.IndexFunc(a.members, func(m member) bool { return m.name == name })
}

// get returns a member, or nil if there is none of that name.
func (a *archive) get(name string) []byte {
	if i := a.index(name); i >= 0 {
		return a.members[i].data
	}
	return nil
}

func (a *archive) set(name string, data []byte) {
	if i := a.index(name); i >= 0 {
		a.members[i].data = data
	} else {
		a.members = append(a.members, member{name, data})
	}
}

// editObject lets edit change the archive's object file.
func (a *archive) editObject(edit func(*object) error) (err error) {
	o, err := parseObject(a.get(objectMember))
	if err != nil {
		return err
	}
	defer func() {
		if recover() != nil { // an offset was out of range
			err = errObjectFormat
		}
	}()
	if err := edit(o); err != nil {
		return err
	}
	a.set(objectMember, o.bytes())
	return nil
}

func (a *archive) write(name string) error {
	b := bytes.NewBufferString(archiveMagic)
	for _, m := range a.members {
		fmt.Fprintf(b, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", m.name, 0, 0, 0, 0o644, len(m.data))
		b.Write(m.data)
		b.Write(make([]byte, len(m.data)%2))
	}
	return os.WriteFile(name, b.Bytes(), 0o666)
}
