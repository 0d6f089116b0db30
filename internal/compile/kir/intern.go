package kir

import "slices"

// A pureKey is what makes two pure values equal, apart from their operands.
type pureKey struct {
	op    Op
	typ   Type
	flags Flags
	aux   Aux
}

// A pureTable holds one of each pure value. It is a hash table with linear probing, whose keys are the values themselves.
// A Go map would have to hash an interface and keep a copy of each key, which together cost more than the rest of a pass.
type pureTable struct {
	slots []*Value // a power of two of them, at most half in use
	used  int
}

func (k *pureKey) hash(args []*Value) int {
	const mixer = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	var h uint64
	switch aux := k.aux.(type) { // values seldom differ in nothing but a constant of another type
	case Bits:
		h = uint64(aux)
	case Input:
		h = uint64(aux)
	case Bytes:
		h = uint64(aux)
	case Index:
		h = uint64(aux)
	}
	h = (h ^ h>>32 ^ uint64(k.op)<<24 ^ uint64(k.typ)<<16) * mixer
	for _, a := range args {
		h = (h ^ uint64(a.ID)) * mixer
	}
	return int(h >> 33)
}

// slot returns where the value is, or else the empty slot for it. The caller that fills that counts it as used.
func (t *pureTable) slot(k *pureKey, args []*Value) **Value {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	for i := k.hash(args); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if v := *slot; v == nil || v.Op == k.op && slices.Equal(v.Args, args) && v.Type == k.typ && v.Flags == k.flags && v.Aux == k.aux {
			return slot
		}
	}
}

func (t *pureTable) grow() {
	old := t.slots
	t.slots = make([]*Value, max(4*len(old), 256))
	for _, v := range old {
		if v != nil {
			*t.slot(&pureKey{v.Op, v.Type, v.Flags, v.Aux}, v.Args) = v
		}
	}
}
