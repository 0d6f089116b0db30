package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// A bundle is stored as a zip archive, with these members:
//
//	version    the format's number, in decimal, and a newline. Every format has this member.
//	index      a JSON object, from the name of each target to its [indexed] contents
//	code/HASH  code, named by its own hash
//
// A hash is a SHA-256 in lower-case hexadecimal.
const (
	version = 1

	// maxBytes bounds an archive, and the sum of its members once they are inflated.
	maxBytes = 1 << 30
)

type indexed struct {
	Code     map[string]string   `json:"code"`     // from the hash of a source to that of its code
	Variants map[string][]string `json:"variants"` // by the hash of a kernel's general source
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)

// encode returns the archive of b. Equal bundles give equal bytes.
func (b *Bundle) encode() ([]byte, error) {
	index, members := map[string]indexed{}, map[string][]byte{"version": fmt.Appendln(nil, version)}
	for name, t := range b.targets {
		index[name] = indexed{map[string]string{}, t.variants}
		for source, code := range t.code {
			sum := hash(code)
			index[name].Code[source], members["code/"+sum] = sum, code
		}
	}
	var err error
	if members["index"], err = json.Marshal(index); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive, total := zip.NewWriter(&out), 0
	for _, name := range slices.Sorted(maps.Keys(members)) {
		w, err := archive.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(members[name]); err != nil {
			return nil, err
		}
		total += len(members[name])
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	if max(total, out.Len()) > maxBytes {
		return nil, errTooLarge
	}
	return out.Bytes(), nil
}

// Read reads all of an archive of that size, and verifies its checksums.
func Read(r io.ReaderAt, size int64) (*Bundle, error) {
	if size > maxBytes {
		return nil, errTooLarge
	}
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is truncated, or is not a bundle: %w", err)
	}
	files, room := members{}, uint64(maxBytes)
	for _, f := range archive.File {
		if f.UncompressedSize64 > room { // package zip reads no more than a member declares
			return nil, errTooLarge
		}
		files[f.Name], room = f, room-f.UncompressedSize64
	}
	text, err := files.read("version")
	var stored int
	if err == nil {
		_, err = fmt.Sscanf(string(text), "%d\n", &stored)
	}
	switch {
	case err != nil || stored < 1:
		return nil, errors.New("it is damaged, or is not a bundle: it has no version")
	case stored > version:
		return nil, fmt.Errorf("a newer grain baked it: its format is version %d, and this one reads version %d", stored, version)
	}
	b, err := files.decode()
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return b, nil
}

type members map[string]*zip.File

func (m members) read(name string) ([]byte, error) {
	if m[name] == nil {
		return nil, fmt.Errorf("%.80q is missing", name)
	}
	r, err := m[name].Open()
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", name, err)
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", name, err)
	}
	return data, nil
}

func (m members) decode() (*Bundle, error) {
	text, err := m.read("index")
	if err != nil {
		return nil, err
	}
	var index map[string]indexed
	if err := json.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("its index: %w", err)
	}
	b, inflated := new(Bundle), map[string][]byte{}
	for name, contents := range index {
		t := b.target(name)
		for source, sum := range contents.Code {
			if inflated[sum] == nil {
				code, err := m.read("code/" + sum)
				if err != nil {
					return nil, err
				}
				if len(code) == 0 || hash(code) != sum {
					return nil, fmt.Errorf("%.80q does not match its checksum", "code/"+sum)
				}
				inflated[sum] = code
			}
			t.code[source] = inflated[sum]
		}
		for kernel, assumed := range contents.Variants {
			t.addVariants(kernel, assumed)
		}
	}
	return b, nil
}
