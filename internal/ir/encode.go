package ir

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"
	"unsafe"
)

// The form of a package in a binary is made so that a launch decodes only the few functions that it reaches:
//
//	checksum  of all that follows, in four bytes
//	text      its length, and then each distinct string once
//	code      its length, and then the functions
//	tables    the rest of the package, and where in the code each function starts

// Encode returns the form of p that a binary carries. P has passed [Package.Verify], which [Decode] does not repeat.
func (p *Package) Encode() []byte {
	c := &coder{offsets: map[string]int{}}
	starts := make([]funcStart, len(p.Funcs))
	for i, f := range p.Funcs {
		starts[i] = funcStart{f.Name, len(c.out)}
		c.function(f)
	}
	code := c.out
	c.out = nil
	c.tables(p, &starts)

	data := make([]byte, crc32.Size)
	for _, section := range [][]byte{c.newText, code} {
		data = append(binary.AppendUvarint(data, uint64(len(section))), section...)
	}
	data = append(data, c.out...)
	binary.LittleEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data
}

// An Image is a decoded package. It is safe for concurrent use.
type Image struct {
	Package // without Funcs: see [Image.Func]

	text, code string
	funcs      map[string]*lazyFunc
}

type lazyFunc struct {
	start int
	once  sync.Once
	*Func
}

// Decode undoes [Package.Encode]. The strings of what it returns are parts of data.
func Decode(data string) (*Image, error) {
	bytes := unsafe.Slice(unsafe.StringData(data), len(data))
	if len(bytes) <= crc32.Size || binary.LittleEndian.Uint32(bytes) != crc32.ChecksumIEEE(bytes[crc32.Size:]) {
		return nil, errors.New("its IR is damaged")
	}
	c, im := &coder{in: data[crc32.Size:]}, new(Image)
	for _, section := range []*string{&im.text, &im.code} {
		n := c.next()
		*section, c.in = c.in[:n], c.in[n:]
	}
	var starts []funcStart
	c.text = im.text
	c.tables(&im.Package, &starts)
	funcs := make([]lazyFunc, len(starts))
	im.funcs = make(map[string]*lazyFunc, len(starts))
	for i, s := range starts {
		funcs[i].start, im.funcs[s.name] = s.offset, &funcs[i]
	}
	return im, nil
}

// Func returns the function of that name, which is the same pointer each time, or nil.
func (im *Image) Func(name string) *Func {
	f := im.funcs[name]
	if f == nil {
		return nil
	}
	f.once.Do(func() {
		f.Func = new(Func)
		(&coder{in: im.code[f.start:], text: im.text}).function(f.Func)
	})
	return f.Func
}
