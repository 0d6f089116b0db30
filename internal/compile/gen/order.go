package gen

import "github.com/grainhpc/grain/internal/compile/kir"

// Orders has the order with which to write each atomic load of a function.
//
// No acquire is written whose result is unused. NVIDIA's assembler, of CUDA 12.6 to 13.0 at least, drops such a load, and in a few kernels the
// instruction that fetches the kernel's descriptor of global memory too. Every access then takes that from a register that was never set.
// Nothing can depend on what such an acquire saw, so it orders nothing.
type Orders struct {
	used     kir.Set             // the operands of anything
	secondOf kir.Map[*kir.Value] // the Second of each LoadPair
}

// FindOrders returns those of a function's body.
func FindOrders(body *kir.Block) *Orders {
	o := new(Orders)
	body.Values(func(v *kir.Value) {
		for _, a := range v.Args {
			o.used.Add(a)
		}
		if v.Op == kir.Second {
			o.secondOf.Set(v.Args[0], v)
		}
	})
	return o
}

// Of returns the order of an AtomicLoad, or that of the load of a LoadPair's second word.
func (o *Orders) Of(load *kir.Value) kir.Order {
	wanted := kir.Acquire
	if load.Op == kir.LoadPair {
		load = o.secondOf.Get(load)
	} else {
		wanted = load.Aux.(kir.Order)
	}
	if load == nil || !o.used.Has(load) {
		return kir.Relaxed
	}
	return wanted
}
