package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"
)

// MaxHeader is the most bytes that the header of a file may have.
const MaxHeader = 1 << 20

// A header describes the array that follows it.
type header struct {
	dtype   string
	fortran bool
	shape   []int
	size    int // in the file, with the magic string
}

func readHeader(r io.Reader) (header, error) {
	start := make([]byte, len(npyio.Magic)+2)
	n, err := io.ReadFull(r, start)
	switch magic := start[:min(n, len(npyio.Magic))]; {
	case bytes.HasPrefix(magic, []byte("PK")):
		return header{}, errors.New("this is a zip archive, such as .npz, and not a .npy file: open it with archive/zip, and Read a member")
	case !bytes.HasPrefix(npyio.Magic[:], magic):
		return header{}, fmt.Errorf("this is not a .npy file: it starts with %q", magic)
	case err != nil:
		return header{}, cutShort(err, "in the header")
	}
	version := start[len(npyio.Magic):]
	if version[0] < 1 || version[0] > 3 || version[1] != 0 {
		return header{}, fmt.Errorf("the format's version is %d.%d, but only 1.0, 2.0 and 3.0 are read", version[0], version[1])
	}
	var field [4]byte
	width := min(2*int(version[0]), len(field))
	if _, err := io.ReadFull(r, field[:width]); err != nil {
		return header{}, cutShort(err, "in the header")
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > MaxHeader {
		return header{}, fmt.Errorf("the header claims %d bytes, but the limit is %d", length, MaxHeader)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return header{}, cutShort(err, "in the header")
	}
	usual, ok := respell(string(text))
	if !ok {
		return header{}, fmt.Errorf("the header is not a dictionary of descr, fortran_order and shape: %.200q", bytes.TrimSpace(text))
	}
	parsed, err := npyio.NewReader(bytes.NewReader(frame(2, []byte(usual+"\n")))) // version 3, which npyio lacks, differs only in allowing UTF-8
	if err != nil {
		return header{}, fmt.Errorf("the header's shape: %.200w", err)
	}
	d := parsed.Header.Descr
	return header{d.Type, d.Fortran, d.Shape, len(start) + width + len(text)}, nil
}

// cutShort says where the file ended, if that is what err means.
func cutShort(err error, where string) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("the file is cut short %s: %w", where, io.ErrUnexpectedEOF)
	}
	return err
}

// dataSize returns the bytes of the array.
func (h header) dataSize(itemSize int) (int, error) {
	if slices.Contains(h.shape, 0) {
		return 0, nil
	}
	size := itemSize
	for _, n := range h.shape {
		if size > math.MaxInt/n {
			return 0, fmt.Errorf("the size of the shape %.200s overflows", tuple(h.shape))
		}
		size *= n
	}
	return size, nil
}

// encode returns h as NumPy would write it, in the oldest version that holds it, and padded to align the data.
// npyio cannot write Fortran order, nor take a shape at run time.
func (h header) encode() []byte {
	const alignment = 64
	order := "False"
	if h.fortran {
		order = "True"
	}
	text := dictionary(h.dtype, order, tuple(h.shape))
	var version byte = 1
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return r > math.MaxInt8 }):
		version = 3
	case len(text)+alignment > math.MaxUint16:
		version = 2
	}
	padding := -(len(frame(version, nil)) + len(text) + 1) & (alignment - 1)
	return frame(version, []byte(text+strings.Repeat(" ", padding)+"\n"))
}

// frame puts the magic string, the version and the length before the text of a header.
func frame(version byte, text []byte) []byte {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))
	if version == 1 {
		length = length[:2]
	}
	return slices.Concat(npyio.Magic[:], []byte{version, 0}, length, text)
}

// tuple spells a shape as Python does.
func tuple(shape []int) string {
	var items []string
	for _, n := range shape {
		items = append(items, strconv.Itoa(n))
	}
	if len(items) == 1 {
		items[0] += ","
	}
	return "(" + strings.Join(items, ", ") + ")"
}
