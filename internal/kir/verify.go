package kir

import (
	"fmt"
	"slices"
)

// Verify checks that every value is used inside its scope, and that jumps agree with their targets.
// A compiler's fault caught here is an error from the launch, rather than a wrong number.
func Verify(k *Kernel) error {
	v := verifier{visible: map[*Value]bool{}}
	v.block(k.Body)
	return v.err
}

type verifier struct {
	visible map[*Value]bool
	defined []*Value // in order, to be hidden again at the end of their block
	open    []*Value // the targets around the current statement
	err     error
}

func (v *verifier) failf(s *Value, format string, args ...any) {
	if v.err == nil {
		v.err = fmt.Errorf("kir: %s %d: %s", s.Op, s.ID, fmt.Sprintf(format, args...))
	}
}

func (v *verifier) define(values ...*Value) {
	for _, x := range values {
		v.visible[x] = true
	}
	v.defined = append(v.defined, values...)
}

func (v *verifier) use(user *Value) {
	for _, a := range user.Args {
		switch {
		case v.visible[a]:
		case a.Op.Pure():
			v.use(a)
			v.define(a)
		default:
			v.failf(user, "uses %s %d outside its scope", a.Op, a.ID)
		}
	}
	if Add <= user.Op && user.Op <= Max || Eq <= user.Op && user.Op <= Below {
		if x, y := user.Args[0].Type, user.Args[1].Type; x != y {
			v.failf(user, "mixes %s and %s", x, y)
		}
	}
}

func (v *verifier) block(b *Block, phis ...*Value) {
	if b == nil {
		return
	}
	mark := len(v.defined)
	v.define(phis...)
	for i, s := range b.Stmts {
		v.use(s)
		switch s.Op {
		case If, Interleave:
			v.block(s.Body)
			v.block(s.Else)
		case Scope, Lanes, Loop:
			v.target(s)
		case Jump:
			v.agree(s, s.Target)
			if i != len(b.Stmts)-1 || !slices.Contains(v.open, s.Target) || s.Target.Op == Loop && s.Target.Body != b {
				v.failf(s, "is out of place")
			}
		}
		v.define(s)
	}
	for _, x := range v.defined[mark:] {
		delete(v.visible, x)
	}
	v.defined = v.defined[:mark]
}

func (v *verifier) target(s *Value) {
	v.open = append(v.open, s)
	if s.Op == Loop {
		v.agree(s, s)
		v.block(s.Body, s.Phis...)
	} else {
		v.block(s.Body)
		v.define(s.Phis...)
	}
	v.open = v.open[:len(v.open)-1]
	if !s.Body.Exits() {
		v.failf(s, "falls through")
	}
}

func (v *verifier) agree(s, target *Value) {
	if !slices.EqualFunc(s.Args, target.Phis, func(a, phi *Value) bool { return a.Type == phi.Type }) {
		v.failf(s, "has operands that do not match the phis")
	}
}
