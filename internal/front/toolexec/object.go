package toolexec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

// An object is the compiler's object file for a package, in the format that cmd/internal/goobj describes.
// That has not changed since Go 1.20, and its magic string would change with it.
type object struct {
	preamble []byte // lines of text
	data     []byte // from the magic string on, which is what offsets count from
}

const objectMagic = "\x00go120ld"

var errObjectFormat = errors.New("the compiler's object files are in a format that grain does not know")

// A block is one of the arrays that make up an object, in their order.
type block int

const (
	autolibBlock block = iota
	packageBlock
	fileBlock
	definedBlock // symbols: those of the package,
	shortHashedBlock
	hashedBlock
	namedBlock    // those that the linker merges by name,
	externalBlock // and those that it finds by name
	flagBlock
	shortHashBlock
	hashBlock
	relocIndexBlock
	auxIndexBlock
	dataIndexBlock
	relocBlock
	auxBlock
	dataBlock
	nameBlock
	endBlock
)

// The sizes of records, and the offsets of the fields that matter here.
const (
	blockTable = len(objectMagic) + 8 + 4 // after the fingerprint and the flags

	stringSize = 8 // a length and an offset
	symbolSize = stringSize + 13
	auxSize    = 1 + 8

	symbolABI   = stringSize
	symbolBytes = stringSize + 5
)

// The kinds of a function's auxiliary symbols that give a value to each of its instructions.
const (
	fileAux   = 8  // the index of its source file
	inlineAux = 10 // the number of the inlined call that it belongs to, or -1
)

// The types of relocation.
const (
	address     = 1
	weakAddress = address | 1<<15 // which does not keep its target in the binary
)

// A symbolRef names a symbol by its index within a package, or within one of the groups below.
type symbolRef struct{ Group, Index uint32 }

// groups gives the Group that stands for each block of symbols. The external ones are numbered on from the named ones.
var groups = map[block]uint32{definedBlock: 1<<31 - 5, hashedBlock: 1<<31 - 3, shortHashedBlock: 1<<31 - 2, namedBlock: 1<<31 - 1}

// A reloc has the linker put the address of Target, plus Addend, at an offset of a symbol.
type reloc struct {
	Offset int32
	Size   uint8
	Type   uint16
	Addend int64
	Target symbolRef
}

var (
	order     = binary.LittleEndian // on every target
	relocSize = binary.Size(reloc{})
)

// A symbol is an index into all the blocks of symbols together.
type symbol int

func parseObject(member []byte) (*object, error) {
	start := bytes.Index(member, []byte("\n!\n"+objectMagic))
	if start < 0 {
		return nil, errObjectFormat
	}
	start += len("\n!\n")
	return &object{member[:start], member[start:]}, nil
}

func (o *object) bytes() []byte { return slices.Concat(o.preamble, o.data) }

func (o *object) start(b block) int { return int(order.Uint32(o.data[blockTable+4*int(b):])) }

// from returns the bytes of a block and all after it.
func (o *object) from(b block) []byte { return o.data[o.start(b):] }

func (o *object) text(ref []byte) string {
	return string(o.data[order.Uint32(ref[4:]):][:order.Uint32(ref)])
}

// first returns the first symbol of a block.
func (o *object) first(b block) symbol {
	return symbol((o.start(b) - o.start(definedBlock)) / symbolSize)
}

func (o *object) record(s symbol) []byte { return o.from(definedBlock)[int(s)*symbolSize:] }
func (o *object) name(s symbol) string   { return o.text(o.record(s)) }

func (o *object) hasPrefix(s symbol, prefix string) bool {
	ref := o.record(s)
	return int(order.Uint32(ref)) >= len(prefix) && string(o.data[order.Uint32(ref[4:]):][:len(prefix)]) == prefix
}

// isFunc reports whether s has the calling convention of Go's functions, which data has not.
func (o *object) isFunc(s symbol) bool { return order.Uint16(o.record(s)[symbolABI:]) == 1 }

func (o *object) refTo(s symbol) symbolRef {
	b := namedBlock
	for s < o.first(b) {
		b--
	}
	return symbolRef{groups[b], uint32(s - o.first(b))}
}

// resolve returns the symbol that ref names, unless that is in another package's object.
func (o *object) resolve(ref symbolRef) (s symbol, ok bool) {
	for b := definedBlock; b <= namedBlock; b++ {
		if groups[b] == ref.Group {
			return o.first(b) + symbol(ref.Index), true
		}
	}
	return 0, false
}

// share returns the part of a block that belongs to a defined symbol, given the block's index and the unit of that.
func (o *object) share(s symbol, b, index block, unit int) (start, end int) {
	bounds := o.from(index)[4*int(s):]
	return o.start(b) + unit*int(order.Uint32(bounds)), o.start(b) + unit*int(order.Uint32(bounds[4:]))
}

// relocs returns those of a defined symbol, by offset.
func (o *object) relocs(s symbol) []reloc {
	start, end := o.share(s, relocBlock, relocIndexBlock, relocSize)
	var list []reloc
	for r := range slices.Chunk(o.data[start:end], relocSize) {
		list = append(list, reloc{int32(order.Uint32(r)), r[4], order.Uint16(r[5:]), int64(order.Uint64(r[7:])), readRef(r[15:])})
	}
	slices.SortStableFunc(list, func(a, b reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	return list
}

func readRef(b []byte) symbolRef { return symbolRef{order.Uint32(b), order.Uint32(b[4:])} }

// files returns the names of the source files, by their index.
func (o *object) files() (names []string) {
	for ref := range slices.Chunk(o.data[o.start(fileBlock):o.start(fileBlock+1)], stringSize) {
		names = append(names, o.text(ref))
	}
	return names
}

// shortenFile keeps the first n bytes of the name of a source file.
func (o *object) shortenFile(index, n int) {
	order.PutUint32(o.from(fileBlock)[index*stringSize:], uint32(n))
}

// A run is a stretch of a function's instructions that have one value.
type run struct {
	start, end uint64
	value      int64
}

// runs decodes an auxiliary symbol of a defined function. That is pairs of a change in the value and a length, and then a zero.
func (o *object) runs(s symbol, kind byte) (list []run) {
	start, end := o.share(s, auxBlock, auxIndexBlock, auxSize)
	for aux := range slices.Chunk(o.data[start:end], auxSize) {
		table, ok := o.resolve(readRef(aux[1:]))
		if !ok || aux[0] != kind {
			continue
		}
		from, to := o.share(table, dataBlock, dataIndexBlock, 1)
		for last, rest := (run{value: -1}), o.data[from:to]; len(rest) > 1; {
			change, n := binary.Varint(rest)
			length, m := binary.Uvarint(rest[n:])
			last = run{last.end, last.end + length, last.value + change}
			list, rest = append(list, last), rest[n+m:]
		}
	}
	return list
}

// ownFiles returns the indexes of the source files that a defined function has code from, apart from the calls that it inlines.
func (o *object) ownFiles(s symbol) (indexes []int) {
	inlined := o.runs(s, inlineAux)
	for _, file := range o.runs(s, fileAux) {
		own := len(inlined) == 0 || slices.ContainsFunc(inlined, func(r run) bool { return r.value < 0 && r.start < file.end && file.start < r.end })
		if own && !slices.Contains(indexes, int(file.value)) {
			indexes = append(indexes, int(file.value))
		}
	}
	return indexes
}

// redefine gives a defined symbol other contents.
func (o *object) redefine(s symbol, data []byte, relocs []reloc) error {
	encoded, err := binary.Append(nil, order, relocs)
	if err != nil {
		return err
	}
	order.PutUint32(o.record(s)[symbolBytes:], uint32(len(data)))
	o.replaceShare(s, dataBlock, dataIndexBlock, 1, data)
	o.replaceShare(s, relocBlock, relocIndexBlock, relocSize, encoded)
	return nil
}

func (o *object) replaceShare(s symbol, b, index block, unit int, contents []byte) {
	start, end := o.share(s, b, index, unit)
	growth := len(contents) - (end - start)
	add := func(word []byte, n int) { order.PutUint32(word, order.Uint32(word)+uint32(n)) }
	for later := s + 1; later <= o.first(externalBlock); later++ {
		add(o.from(index)[4*int(later):], growth/unit)
	}
	for later := b + 1; later <= endBlock; later++ {
		add(o.data[blockTable+4*int(later):], growth)
	}
	o.data = slices.Concat(o.data[:start], contents, o.data[end:])
}
