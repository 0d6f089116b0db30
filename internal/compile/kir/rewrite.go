package kir

// A Rewriter copies a kernel, and leaves the original as it was. As it goes it folds pure values, takes only the live arm of
// a branch on a constant, drops what cannot be reached, and opens up a Scope that nothing leaves early.
type Rewriter struct {
	*Builder

	// Replace is offered each value and statement of the original. It returns what stands for it in the copy, having emitted
	// any statements, and true; or false to have it copied.
	Replace func(v *Value) (*Value, bool)
	// PhiType gives the type of a Phi's copy, an integer that is converted to and from the original; or Void to drop it.
	PhiType func(phi *Value) Type

	copies map[*Value]*Value
	jumps  map[*Value]int // to each target of the copy
}

// Rewrite returns the copy of k.
func (r *Rewriter) Rewrite(k *Kernel) *Kernel {
	r.Builder, r.copies, r.jumps = NewBuilder(), map[*Value]*Value{}, map[*Value]int{}
	if r.PhiType == nil {
		r.PhiType = func(phi *Value) Type { return phi.Type }
	}
	return &Kernel{Body: r.Nest(func() { r.Splice(k.Body) }), MaxThreads: k.MaxThreads, MinGroups: k.MinGroups}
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
	r.Map(v, c)
	return c
}

// Map makes c stand for v from now on.
func (r *Rewriter) Map(v, c *Value) {
	if c != nil && c.Name == "" && c.Op != Const {
		c.Name = v.Name
	}
	r.copies[v] = c
}

// Splice emits the copies of the statements of b, which may be nil, into the current block.
func (r *Rewriter) Splice(b *Block) {
	for i := 0; b != nil && i < len(b.Stmts) && !r.Block.Exits(); i++ {
		r.Value(b.Stmts[i])
	}
}

// Copy copies v itself, with what stands for its operands. The result is nil for a statement that has been folded away.
func (r *Rewriter) Copy(v *Value) *Value {
	switch {
	case v.Op == Phi:
		panic("kir: a phi is used outside its scope")
	case v.Op == Jump:
		target := r.copies[v.Target]
		r.jumps[target]++
		return r.Jump(target, r.phiArgs(v.Target, v.Args)...)
	case v.Op.IsTarget():
		return r.CopyTarget(v, v.Op, v.Aux)
	}
	args := make([]*Value, len(v.Args))
	for i, a := range v.Args {
		args[i] = r.Value(a)
	}
	switch {
	case v.Op == Local:
		return r.Local(v.Bytes(), args...)
	case v.Op.Pure():
		return r.Flagged(v.Flags, v.Op, v.Type, v.Aux, args...)
	case v.Op == Check && args[0].IsConst(1):
		return nil
	case v.Op == If && args[0].IsConst(1):
		r.Splice(v.Body)
		return nil
	case v.Op == If && args[0].IsConst(0):
		r.Splice(v.Else)
		return nil
	case (v.Op == Quo || v.Op == Mod) && !v.Type.IsVector():
		return r.Divide(v.Op, args[0], args[1])
	}
	c := r.Emit(v.Op, v.Type, args...)
	c.Flags, c.Aux, c.Site = v.Flags, v.Aux, v.Site
	if v.Body != nil {
		c.Body = r.Nest(func() { r.Splice(v.Body) })
		c.Else = r.Nest(func() { r.Splice(v.Else) })
	}
	return c
}

// CopyTarget copies a statement that has Phis, as one of the given op and constant.
func (r *Rewriter) CopyTarget(v *Value, op Op, aux Aux) *Value {
	c := r.Emit(op, Void, r.phiArgs(v, v.Args)...)
	c.Aux, r.copies[v] = aux, c
	var kept []*Value
	for _, phi := range v.Phis {
		if t := r.PhiType(phi); t != Void {
			p := r.New(Phi, t)
			p.Name = phi.Name
			c.Phis, kept = append(c.Phis, p), append(kept, phi)
			r.copies[phi] = r.Convert(phi.Type, p)
		}
	}
	c.Body = r.Nest(func() { r.Splice(v.Body) })
	if op != Scope || c.Body.Empty() {
		return c
	}
	stmts := c.Body.Stmts
	switch last := c.Body.Last(); {
	case r.jumps[c] == 1 && last.Target == c:
		for i, phi := range kept {
			r.Map(phi, r.Convert(phi.Type, last.Args[i]))
		}
		stmts = stmts[:len(stmts)-1]
	case r.jumps[c] > 0:
		return c
	}
	r.Block.Stmts = append(r.Block.Stmts[:len(r.Block.Stmts)-1], stmts...)
	return nil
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
