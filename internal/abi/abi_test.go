package abi

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/ir"
)

// What needs a build by the grain tool is tested with it, in cmd/grain.

func TestSelfTest(t *testing.T) {
	if err := SelfTest(); err != nil {
		t.Fatal(err)
	}
}

func taggedAdder[T ~int64](n T) func(T) T {
	var tag *struct {
		_ struct{ _ *T } `grain:"absent adder"`
	}
	head, tail := struct {
		magic uint64
		tag   any
	}{ir.HeadMagic, tag}, uint64(ir.TailMagic)
	return func(x T) T { _ = head; _ = n; _ = tail; return x + n }
}

func TestIdentity(t *testing.T) {
	type sameShape int64
	one, two := Identity(firstWord(taggedAdder[int64](1))), Identity(firstWord(taggedAdder[int64](2)))
	if other := Identity(firstWord(taggedAdder[sameShape](1))); one != two || one == other {
		t.Errorf("identities %#x and %#x for one instance, and %#x for another", one, two, other)
	}
	if got, want := Identity(firstWord(strings.ToLower)), reflect.ValueOf(strings.ToLower).Pointer(); got != want {
		t.Errorf("an untagged function has identity %#x, and code at %#x", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { Identity(firstWord(func() uintptr { return one })) }); n != 0 {
		t.Errorf("%v allocations: the closure escapes", n)
	}
}

func TestLayoutIsChecked(t *testing.T) {
	closure := firstWord(taggedAdder[int64](1))
	c := Closure{tagged: true, Func: &ir.Func{Name: "adder", Captures: 1, Vars: make([]ir.Var, 1)}}
	if slots, err := c.Layout(closure, []Size{{8, 8}}); err != nil || !holds(closure, slots[0], int64(1)) {
		t.Errorf("got %v, %v", slots, err)
	}
	if _, err := c.Layout(closure, []Size{{0, 1}}); err == nil || !strings.Contains(err.Error(), "the captures of adder") {
		t.Errorf("a wrong size gave %v", err)
	}
}

func leaf(x int) int { return x * x }

// startsInlined has no prologue, so its first instruction is leaf's.
func startsInlined(x int) int { return leaf(x) + 1 }

func TestDescribeWithoutIR(t *testing.T) {
	_, err := Describe(firstWord(startsInlined))
	r, ok := errors.AsType[*ir.Refusal](err)
	if !ok || r.What != "the func value abi.startsInlined" || !strings.HasSuffix(r.Chain[0].File, "abi_test.go") {
		t.Errorf("got %v", err)
	}
	if _, err := Describe(firstWord(taggedAdder[int64](1))); err == nil || !strings.Contains(err.Error(), `"absent adder"`) {
		t.Errorf("got %v", err)
	}
}

func TestInterfaceType(t *testing.T) {
	for _, test := range []struct {
		value  any
		direct bool
	}{{nil, false}, {1, false}, {new(int), true}, {struct{ p *int }{}, true}, {[2]*int{}, false}, {leaf, true}} {
		if typ, direct := InterfaceType(firstWord(test.value), true); typ != reflect.TypeOf(test.value) || direct != test.direct {
			t.Errorf("%T: got %v, %t", test.value, typ, direct)
		}
	}
	if typ, _ := InterfaceType(firstWord[fmt.Stringer](reflect.Int), false); typ != reflect.TypeFor[reflect.Kind]() {
		t.Errorf("got %v from an itab", typ)
	}
}
