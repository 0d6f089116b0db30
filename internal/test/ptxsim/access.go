package ptxsim

import "encoding/binary"

// A space is a state space of PTX.
type space uint8

const (
	generic space = iota
	global
	shared
	local
	param
	constant
)

var spaces = map[string]space{"global": global, "shared": shared, "local": local, "param": param, "const": constant}

// windowBits is the width of an address within a space. No address of the host has higher bits.
const windowBits = 56

// window returns the generic address at which s starts.
func (s space) window() uint64 { return uint64(s-global) << windowBits }

// A use is what an access does with its bytes.
type use uint8

const (
	reads use = 1 << iota
	writes
	assumesConstant // as ld.global.nc does
)

// bytes returns the n bytes that an access touches.
func (t *thread) bytes(in space, at operand, n uint64, u use) []byte {
	address := t.get(at)
	if in == generic {
		in = global + space(address>>windowBits)
		address -= in.window()
	}
	if address&(n-1) != 0 {
		t.fail("the address %#x is not a multiple of %d", address, n)
	}
	var all []byte
	switch {
	case in == global:
		b, err := t.memory.access(address, n, u)
		if err != nil {
			t.fail("%v", err)
		}
		return b
	case in == shared:
		all, address = t.shared, uint64(uint32(address))
	case in == local && u != reads|writes:
		all = t.local
	case in == param && u&writes == 0:
		all = t.args
	default:
		t.fail("the memory at this address does not allow the access")
	}
	if size := uint64(len(all)); address >= size || n > size-address {
		t.fail("%d bytes at %d are outside the %d of their space", n, int64(address), size)
	}
	return all[address : address+n]
}

// elementBytes returns the size of what one operand of an access holds.
func elementBytes(o opcode) uint64 { return uint64(min(o.typ.bits, 64) / 8) }

func read(b []byte, size uint64) uint64 {
	switch size {
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

func write(b []byte, size, x uint64) {
	switch size {
	case 8:
		binary.LittleEndian.PutUint64(b, x)
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(x))
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(x))
	default:
		b[0] = byte(x)
	}
}

func load(o opcode, operands int) executor {
	size, count, u := elementBytes(o), uint64(operands-1), reads
	if o.has("nc") {
		u |= assumesConstant
	}
	return func(t *thread, in *instruction) {
		b := t.bytes(o.space, in.operands[count], size*count, u)
		for i := range count {
			t.set(in.operands[i], o.typ.extend(read(b[i*size:], size)))
		}
	}
}

func store(o opcode, operands int) executor {
	size, count := elementBytes(o), uint64(operands-1)
	return func(t *thread, in *instruction) {
		b := t.bytes(o.space, in.operands[0], size*count, writes)
		for i := range count {
			write(b[i*size:], size, t.get(in.operands[1+i]))
		}
	}
}

func atomic(o opcode, _ int) executor {
	var update operation
	switch o.variant() {
	case "exch":
		update = func(_, x, _ uint64) uint64 { return x }
	case "cas":
		update = func(old, expected, x uint64) uint64 {
			if old == expected&o.typ.mask {
				return x
			}
			return old
		}
	default:
		if update = operationOf(opcode{name: o.variant(), typ: o.typ}); update == nil {
			return nil
		}
	}
	size := elementBytes(o)
	return func(t *thread, in *instruction) {
		b := t.bytes(o.space, in.operands[1], size, reads|writes)
		old := read(b, size)
		write(b, size, update(old, t.get(in.operands[2]), t.get(in.operands[3])))
		t.set(in.operands[0], old)
	}
}
