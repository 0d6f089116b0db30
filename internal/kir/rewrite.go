package kir

// A Rewriter copies a kernel, simplifying as it goes. The original is left as it was.
type Rewriter struct {
	*Builder

	// Replace is offered each value and statement of the original. It returns what stands for it in the copy, having emitted
	// any statements, and true; or false to have it copied.
	Replace func(v *Value) (*Value, bool)
	// PhiType gives the type of a Phi's copy, an integer that is converted to and from the original; or Void to drop it.
	PhiType func(phi *Value) Type

	copies map[*Value]*Value
}

// Rewrite returns the copy of k.
func (r *Rewriter) Rewrite(k *Kernel) *Kernel {
	r.Builder, r.copies = NewBuilder(), map[*Value]*Value{}
	if r.PhiType == nil {
		r.PhiType = func(phi *Value) Type { return phi.Type }
	}
	out := *k
	out.Body = r.Nest(func() { r.Splice(k.Body) })
	return &out
}

// Value returns what stands for v in the copy.
func (r *Rewriter) Value(v *Value) *Value {
	if c, ok := r.copies[v]; ok {
		return c
	}
	c, ok := r.Replace(v)
	if !ok {
		c = r.Copy(v)
	}
	if c != nil && c.Name == "" && c.Op != Const {
		c.Name = v.Name
	}
	r.copies[v] = c
	return c
}

// Splice emits the copies of the statements of b, which may be nil, into the current block.
func (r *Rewriter) Splice(b *Block) {
	if b == nil {
		return
	}
	for _, s := range b.Stmts {
		r.Value(s)
	}
}

// Copy copies v itself, with what stands for its operands.
func (r *Rewriter) Copy(v *Value) *Value {
	switch v.Op {
	case Phi:
		panic("kir: a phi is used outside its scope")
	case Jump:
		jump := r.Emit(Jump, Void, r.phiArgs(v.Target, v.Args)...)
		jump.Target = r.copies[v.Target]
		return jump
	case Scope, Loop, Lanes:
		return r.copyTarget(v)
	}
	args := make([]*Value, len(v.Args))
	for i, a := range v.Args {
		args[i] = r.Value(a)
	}
	if v.Op == Local {
		return r.Local(int(v.Aux), args...)
	}
	if v.Op.Pure() {
		return r.Pure(v.Op, v.Type, v.Aux, v.Text, args...)
	}
	c := r.Emit(v.Op, v.Type, args...)
	c.Aux, c.Text, c.Site = v.Aux, v.Text, v.Site
	if v.Body != nil {
		c.Body = r.Nest(func() { r.Splice(v.Body) })
		c.Else = r.Nest(func() { r.Splice(v.Else) })
	}
	return c
}

func (r *Rewriter) copyTarget(v *Value) *Value {
	c := r.Emit(v.Op, Void, r.phiArgs(v, v.Args)...)
	c.Aux = v.Aux
	r.copies[v] = c
	for _, phi := range v.Phis {
		if t := r.PhiType(phi); t != Void {
			p := r.New(Phi, t)
			p.Name = phi.Name
			c.Phis = append(c.Phis, p)
			r.copies[phi] = r.Convert(phi.Type, p)
		}
	}
	c.Body = r.Nest(func() { r.Splice(v.Body) })
	return c
}

func (r *Rewriter) phiArgs(target *Value, args []*Value) []*Value {
	var kept []*Value
	for i, a := range args {
		if t := r.PhiType(target.Phis[i]); t != Void {
			kept = append(kept, r.Convert(t, r.Value(a)))
		}
	}
	return kept
}
