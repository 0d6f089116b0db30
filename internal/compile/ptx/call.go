package ptx

import (
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A function takes each argument in a parameter of its own, and returns its results in an array. Each has a word of this many bytes.
const slotBytes = 8

func parameter(i int) string { return "argument" + number(i) }

func declareSlots(name string, n int) string {
	return fmt.Sprintf(".param .align %d .b8 %s[%d]", slotBytes, name, max(n, 1)*slotBytes)
}

// define translates a function that the kernel calls. It cannot fail.
func (m *module) define(callee *kir.Func) {
	m.symbols[callee] = m.name(callee.Name)
	f := m.newFunction(callee)
	f.block(callee.Body)
	body := f.finish()
	params := make([]string, len(callee.Params))
	for i := range params {
		params[i] = declareSlots(parameter(i), 1)
	}
	fmt.Fprintf(&m.globals, ".func (%s) %s(%s)\n%s\n", declareSlots("results", len(callee.Results)), m.symbols[callee], strings.Join(params, ", "), body)
}

// leave translates a Return.
func (f *function) leave(s *kir.Value) {
	for i, x := range s.Args {
		f.write("st.param", at("results", int64(i*slotBytes)), x)
	}
	f.emit("ret")
}

func (f *function) call(s *kir.Value) {
	// Nothing may come between the stores of the arguments and the call.
	values, names := make([]string, len(s.Args)), make([]string, len(s.Args))
	for i, x := range s.Args {
		values[i], names[i] = f.storable(x), "passed"+number(i)
	}
	f.out.WriteString("  {\n")
	f.emit(declareSlots("returned", len(s.Phis)))
	for i, x := range s.Args {
		f.emit(declareSlots(names[i], 1))
		f.emit("st.param."+stored(x.Type), at(names[i], 0), values[i])
	}
	f.emit("call", "(returned)", f.symbols[s.Callee()], "("+strings.Join(names, ", ")+")")
	for i, phi := range s.Phis {
		f.read(f.bind(phi), phi.Type, "ld.param", at("returned", int64(i*slotBytes)))
	}
	f.out.WriteString("  }\n")
}
