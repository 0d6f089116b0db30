package ir

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"fmt"
	"io"
)

// maxEncoded bounds the inflated size of a package.
const maxEncoded = 1 << 28

// Encode returns the form of p that a binary carries.
func (p *Package) Encode() ([]byte, error) {
	var buf bytes.Buffer
	w, err := flate.NewWriter(&buf, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	if err := gob.NewEncoder(w).Encode(p); err != nil {
		return nil, fmt.Errorf("encoding the IR of %s: %w", p.Path, err)
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

// Decode undoes [Package.Encode]. What it returns has passed [Package.Verify].
func Decode(data []byte) (*Package, error) {
	p := new(Package)
	r := io.LimitReader(flate.NewReader(bytes.NewReader(data)), maxEncoded)
	if err := gob.NewDecoder(r).Decode(p); err != nil {
		return nil, fmt.Errorf("decoding IR: %w", err)
	}
	if err := p.Verify(); err != nil {
		return nil, err
	}
	return p, nil
}
