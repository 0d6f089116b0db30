package mach

import (
	"cmp"
	"fmt"
	"strings"
)

// loopAlignment is that of an innermost loop. Processors fetch and cache instructions in pieces of this size or twice it.
const loopAlignment = 32

// assemble sets the text of the program's code: its functions, the kernel first, and then the pool.
func (p *program) assemble(functions []*function, listed bool) {
	var blocks []*Block
	names := map[*Block]string{}
	for _, f := range functions {
		names[f.blocks[0]] = cmp.Or(f.name, "kernel")
		blocks = append(blocks, f.layout()...)
	}
	type reference struct {
		in *Inst
		at int
	}
	var code []byte
	var forward []reference
	for i, b := range blocks {
		b.label = i + 1
		if b.aligned {
			code = p.isa.Pad(code, roundUp(len(code), loopAlignment)-len(code))
		}
		b.offset = len(code)
		for j := range b.insts {
			in, target := &b.insts[j], len(code)+1
			if in.Target != nil && in.Target.label != 0 {
				target = in.Target.offset
			} else if in.Target != nil || in.Mem.Area == Pool {
				forward = append(forward, reference{in, len(code)})
			}
			code = p.isa.Encode(code, in, target)
		}
	}
	poolAt := roundUp(len(code), Alignment)
	code = append(p.isa.Pad(code, poolAt-len(code)), p.pool...)
	for _, r := range forward {
		target := poolAt + int(r.in.Mem.Disp)
		if r.in.Target != nil {
			target = r.in.Target.offset
		}
		p.isa.Encode(code[:r.at], r.in, target)
	}
	p.code.Text = string(code)
	if listed {
		p.code.Listing = p.list(blocks, names)
	}
}

func (p *program) list(blocks []*Block, names map[*Block]string) string {
	targets := map[*Block]bool{}
	for _, b := range blocks {
		for _, in := range b.insts {
			targets[in.Target] = true
		}
	}
	var out strings.Builder
	for _, b := range blocks {
		if name, ok := names[b]; ok {
			fmt.Fprintf(&out, "/* %s */\n", name)
		}
		if targets[b] {
			fmt.Fprintf(&out, ".L%d: /* +%#x */\n", b.label, b.offset)
		}
		for i := range b.insts {
			fmt.Fprintf(&out, "\t%s\n", p.isa.Format(&b.insts[i]))
		}
	}
	return out.String()
}
