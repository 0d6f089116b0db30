// Package spv assembles modules of SPIR-V 1.6. It knows their format, and nothing of kernels.
package spv

//go:generate go run ./gen

import (
	"encoding/binary"
	"slices"
)

const version = 1<<16 | 6<<8

// An Operand is an [ID], a literal or an enumerant.
type Operand interface {
	encode(words []uint32) []uint32
}

type (
	// An ID names the result of an instruction. None is 0.
	ID uint32
	// A Word is a literal integer.
	Word uint32
	// Text is a literal string.
	Text string
	// A Number is the value of a constant.
	Number struct {
		Bits  uint64 // extended with zeros
		Width int
		Float bool
	}
)

func (x ID) encode(words []uint32) []uint32   { return append(words, uint32(x)) }
func (x Word) encode(words []uint32) []uint32 { return append(words, uint32(x)) }

func (x Text) encode(words []uint32) []uint32 {
	for word := range slices.Chunk(append([]byte(x), make([]byte, 4-len(x)%4)...), 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words
}

func (x Number) encode(words []uint32) []uint32 {
	if x.Width > 32 {
		return append(words, uint32(x.Bits), uint32(x.Bits>>32))
	}
	return append(words, uint32(x.Bits))
}

// An Instruction has a Type and a Result only if those are not 0.
type Instruction struct {
	Op           Op
	Type, Result ID
	Operands     []Operand
}

func (in Instruction) encode(words []uint32) []uint32 {
	start := len(words)
	words = append(words, 0)
	for _, id := range [...]ID{in.Type, in.Result} {
		if id != 0 {
			words = id.encode(words)
		}
	}
	for _, x := range in.Operands {
		words = x.encode(words)
	}
	words[start] = uint32(len(words)-start)<<16 | uint32(in.Op)
	return words
}

// A Section is some consecutive instructions.
type Section []Instruction

// Add appends an instruction that has no result.
func (s *Section) Add(op Op, operands ...Operand) { s.Define(op, 0, 0, operands...) }

// Define appends an instruction, and returns its result.
func (s *Section) Define(op Op, typ, result ID, operands ...Operand) ID {
	*s = append(*s, Instruction{op, typ, result, operands})
	return result
}

// A Module has its sections in the order that the specification gives. The zero Module is empty.
type Module struct {
	capabilities, extensions Section
	Imports                  Section
	Entry                    Section // the memory model, the entry point and its modes
	decorations              Section
	Globals                  Section // types, constants and variables
	Functions                Section

	last     ID
	required map[Operand]bool
	unique   map[string]ID
	names    map[ID]string
}

// NewID returns one that has not been used.
func (m *Module) NewID() ID {
	m.last++
	return m.last
}

// Require declares a capability, and the extension that an enumerant needs, unless those have been.
func (m *Module) Require(x Operand) {
	if m.required[x] {
		return
	}
	if m.required == nil {
		m.required = map[Operand]bool{}
	}
	m.required[x] = true
	switch x.(type) {
	case Capability:
		m.capabilities.Add(OpCapability, x)
	case Text:
		m.extensions.Add(OpExtension, x)
	}
	if name, ok := extensions[x]; ok {
		m.Require(name)
	}
}

// Global adds a type, a constant or a variable.
func (m *Module) Global(op Op, typ ID, operands ...Operand) ID {
	return m.Globals.Define(op, typ, m.NewID(), operands...)
}

// Unique is Global for a type or a constant that all its users share.
func (m *Module) Unique(op Op, typ ID, operands ...Operand) ID {
	key := string(bytesOf(Instruction{op, typ, 0, operands}.encode(nil)))
	if m.unique == nil {
		m.unique = map[string]ID{}
	}
	if m.unique[key] == 0 {
		m.unique[key] = m.Global(op, typ, operands...)
	}
	return m.unique[key]
}

// Decorate gives id a decoration, whose own operands follow it.
func (m *Module) Decorate(id ID, decoration ...Operand) {
	m.decorations.Add(OpDecorate, append([]Operand{id}, decoration...)...)
}

// DecorateMember does that for a member of a struct.
func (m *Module) DecorateMember(id ID, member int, decoration ...Operand) {
	m.decorations.Add(OpMemberDecorate, append([]Operand{id, Word(member)}, decoration...)...)
}

func (m *Module) instructions() Section {
	return slices.Concat(m.capabilities, m.extensions, m.Imports, m.Entry, m.decorations, m.Globals, m.Functions)
}

// Bytes returns the module as a driver takes it.
func (m *Module) Bytes() []byte {
	words := []uint32{magic, version, 0, uint32(m.last) + 1, 0}
	for _, in := range m.instructions() {
		words = in.encode(words)
	}
	return bytesOf(words)
}

func bytesOf(words []uint32) []byte {
	b := make([]byte, 0, 4*len(words))
	for _, w := range words {
		b = binary.LittleEndian.AppendUint32(b, w)
	}
	return b
}
