package mtx

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/cmplx"
	"os"
	"slices"
	"strings"
)

// Read reads one matrix, which must be all of r. It recognises gzip by its first bytes.
// Every error is a [*ParseError]. An integer beyond ±2⁵³, which T may not hold exactly, is one.
func Read[T Value](r io.Reader) (*Matrix[T], error) { return read[T]("", r) }

// ReadFile is like [Read] for the named file. If that cannot be opened, the error is that of [os.Open].
func ReadFile[T Value](name string) (*Matrix[T], error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return read[T](name, f)
}

func read[T Value](name string, r io.Reader) (*Matrix[T], error) {
	text, err := uncompressed(r)
	if err != nil {
		return nil, &ParseError{name, 1, err}
	}
	p := parser[T]{lines: bufio.NewScanner(text)}
	p.lines.Buffer(nil, MaxLine)
	err = p.parse()
	// After a failed read the last line may be half of one, which is no fault of the text.
	if readErr := p.lines.Err(); errors.Is(readErr, bufio.ErrTooLong) {
		p.line, err = p.line+1, fmt.Errorf("the line is longer than %d bytes", MaxLine)
	} else if readErr != nil {
		err = readErr
	}
	if err != nil {
		return nil, &ParseError{name, max(p.line, 1), err}
	}
	return &Matrix[T]{Rows: p.rows, Cols: p.cols, Entries: p.expand()}, nil
}

func uncompressed(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(2)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

type parser[T Value] struct {
	header
	lines   *bufio.Scanner
	line    int      // the number of the last one scanned
	words   []string // of that line
	entries []Entry[T]

	row, col int // where the next entry of an array goes
	triangle int // 1 after an entry below the diagonal, -1 after one above it
}

// next moves to the next line that is neither blank nor a comment.
func (p *parser[T]) next() bool {
	for p.lines.Scan() {
		p.line++
		p.words = slices.AppendSeq(p.words[:0], strings.FieldsSeq(p.lines.Text()))
		if len(p.words) > 0 && p.words[0][0] != '%' {
			return true
		}
	}
	return false
}

func (p *parser[T]) parse() error {
	if !p.lines.Scan() {
		return fmt.Errorf("the file is empty: %w", io.ErrUnexpectedEOF)
	}
	p.line++
	if err := p.parseBanner(p.lines.Text()); err != nil {
		return err
	}
	if _, isReal := any(T(0)).(float64); isReal && p.field == complexField {
		return errors.New("the matrix is complex, but a real one is wanted")
	}
	if !p.next() {
		return fmt.Errorf("the file ends before its size line: %w", io.ErrUnexpectedEOF)
	}
	if err := p.parseSize(p.words); err != nil {
		return err
	}
	sizeLine := p.line
	p.row = p.firstRow(0)
	for k := range p.stored {
		if !p.next() {
			return fmt.Errorf("the file ends after %d of the %d entries that line %d promises: %w", k, p.stored, sizeLine, io.ErrUnexpectedEOF)
		}
		if err := p.parseEntry(); err != nil {
			return err
		}
	}
	if p.next() {
		return fmt.Errorf("the file goes on after the %d entries that line %d promises", p.stored, sizeLine)
	}
	return nil
}

func (p *parser[T]) parseEntry() error {
	indices := 0
	if p.format == coordinate {
		indices = 2
	}
	if want := indices + valueWords[p.field]; len(p.words) != want {
		return fmt.Errorf("the entry is %.80q, but in a %s %s file it is %d numbers, separated by blanks",
			strings.Join(p.words, " "), p.format, p.field, want)
	}
	row, col, err := p.place()
	if err != nil {
		return err
	}
	z, err := parseValue(p.field, p.words[indices:])
	if err != nil {
		return err
	}
	if err := p.checkSymmetry(row, col, z); err != nil {
		return err
	}
	p.entries = append(p.entries, Entry[T]{int32(row), int32(col), convert[T](z)})
	return nil
}

// place returns where the entry on the current line goes, counting from 0.
func (p *parser[T]) place() (row, col int, err error) {
	if p.format == array {
		row, col = p.row, p.col
		if p.row++; p.row == p.rows {
			p.col++
			p.row = p.firstRow(p.col)
		}
		return row, col, nil
	}
	row, rowErr := parseCount("the row", p.words[0], 1, p.rows)
	col, colErr := parseCount("the column", p.words[1], 1, p.cols)
	return row - 1, col - 1, cmp.Or(rowErr, colErr)
}

func (p *parser[T]) checkSymmetry(row, col int, z complex128) error {
	switch side := cmp.Compare(row, col); {
	case p.symmetry == general:
	case side == 0 && p.symmetry == skew && z != 0:
		return errors.New("the diagonal of a skew-symmetric matrix must be zero")
	case side == 0 && p.symmetry == hermitian && imag(z) != 0:
		return errors.New("the diagonal of a hermitian matrix must be real")
	case side*p.triangle < 0:
		// Mirroring a file that lists both triangles would double its values.
		return fmt.Errorf("a %s file stores one triangle, but this one has entries in both; if it lists the whole matrix, call it general", p.symmetry)
	case side != 0:
		p.triangle = side
	}
	return nil
}

// expand returns the entries of the whole matrix, in order.
func (p *parser[T]) expand() []Entry[T] {
	// Summing before mirroring keeps the two triangles equal to the last bit.
	entries := sumDuplicates(p.entries)
	if p.symmetry == general {
		return entries
	}
	if p.format == array && p.symmetry == skew {
		for i := range int32(p.rows) {
			entries = append(entries, Entry[T]{Row: i, Col: i})
		}
	}
	entries = slices.Grow(entries, len(entries))
	for _, e := range entries {
		if e.Row != e.Col {
			entries = append(entries, Entry[T]{e.Col, e.Row, mirror(p.symmetry, e.Value)})
		}
	}
	slices.SortFunc(entries, byPlace)
	return entries
}

// mirror returns the element across the diagonal from v.
func mirror[T Value](s symmetry, v T) T {
	if s == skew {
		return -v
	}
	if z, ok := any(v).(complex128); ok && s == hermitian {
		return convert[T](cmplx.Conj(z))
	}
	return v
}

// sumDuplicates sorts entries and merges those in one place, reusing their memory.
func sumDuplicates[T Value](entries []Entry[T]) []Entry[T] {
	slices.SortFunc(entries, byPlace)
	merged := entries[:0]
	for _, e := range entries {
		if last := len(merged) - 1; last >= 0 && byPlace(merged[last], e) == 0 {
			merged[last].Value += e.Value
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

func byPlace[T Value](a, b Entry[T]) int {
	if a.Row != b.Row {
		return cmp.Compare(a.Row, b.Row)
	}
	return cmp.Compare(a.Col, b.Col)
}
