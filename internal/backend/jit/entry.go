package jit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"
)

// A Recipe is all that compiled code depends on.
//
// Source and Machine say what the code does and where it runs, and so can find code that was built elsewhere.
// Compiler and Flags say how it is built here.
type Recipe struct {
	Source   string
	Machine  string // the CPU's identity, or what a bundle calls the target
	Compiler string
	Flags    []string
}

type key [sha256.Size]byte

func (r Recipe) key() key {
	h := sha256.New()
	for _, s := range append([]string{magic, r.Source, r.Machine, r.Compiler}, r.Flags...) {
		fmt.Fprintf(h, "%d:", len(s))
		h.Write(unsafe.Slice(unsafe.StringData(s), len(s)))
	}
	return key(h.Sum(nil))
}

// identify describes the file behind path well enough to notice that it was replaced.
func identify(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%q %d %d\n", path, info.Size(), info.ModTime().UnixNano()), nil
}

// An entry is the magic string, a SHA-256 of the key and the code, and the code.
// The string is part of each key too, so its number must rise whenever a recipe comes to be built in another way.
const (
	magic       = "grain/2\n"
	headerBytes = len(magic) + sha256.Size
)

func header(k key, code []byte) []byte {
	h := sha256.New()
	h.Write(k[:])
	h.Write(code)
	return h.Sum([]byte(magic))
}

func encodeEntry(k key, code []byte) []byte { return append(header(k, code), code...) }

// decodeEntry returns the code in entry, if that is whole and was stored under k.
func decodeEntry(k key, entry []byte) ([]byte, bool) {
	if len(entry) < headerBytes || !bytes.Equal(entry[:headerBytes], header(k, entry[headerBytes:])) {
		return nil, false
	}
	return entry[headerBytes:], true
}
