package abi

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/ir"
)

// Each kind of func value is tested by launching it, in the conformance suite's package identity.

func TestSelfTest(t *testing.T) {
	if !Enabled() {
		t.Skip("needs go tool grain test")
	}
	if err := SelfTest(); err != nil {
		t.Fatal(err)
	}
}

func leaf(x int) int { return x * x }

// startsInlined has no prologue, so its first instruction is leaf's.
func startsInlined(x int) int { return leaf(x) + 1 }

func TestDescribe(t *testing.T) {
	c, err := Describe(firstWord(startsInlined))
	if Enabled() {
		if err != nil || c.Func.Name != "startsInlined" {
			t.Errorf("got %+v, %v", c, err)
		}
		return
	}
	r, ok := errors.AsType[*ir.Refusal](err)
	if !ok || r.What != "the func value abi.startsInlined" || !strings.HasSuffix(r.Chain[0].File, "abi_test.go") {
		t.Errorf("got %v", err)
	}
}

func TestSymbols(t *testing.T) {
	for whole, want := range map[string]string{
		`a.org/m%2ev2.F[int,struct { A [2]int "],"; B func(a, b) }]`: `a.org/m.v2 F [[int struct { A [2]int "],"; B func(a, b) }]]`,
		"m..dict.(*T[m.U[int;bool]·1]).M[int,bool]":                  "m .dict.(*T).M [[m.U[int;bool]·1] [int bool]]",
		"a.org/m.(*T).b.org/lib.eval-fm":                             "a.org/m (*T).b.org/lib.eval-fm []",
	} {
		if s := parseSymbol(whole); fmt.Sprint(s.path, " ", s.name, " ", s.typeArgs) != want {
			t.Errorf("%s is %+v, want %s", whole, s, want)
		}
	}
	for whole, want := range map[string][2]string{
		"m.T.M":                                  {"m.T", "M"},
		"m.T·1.m":                                {"m.T·1", "m.m"},
		"a.org/m.(*T[int]).b.org/x%2ev2.m":       {"*a.org/m.T[int]", "b.org/x.v2.m"},
		"go:(*struct { m.T; a.org/x.U }).main.m": {"*struct { m.T; a.org/x.U }", "main.m"},
		"go:interface { M(*int) (int, int) }.M":  {"interface { M(*int) (int, int) }", "M"},
		"m.T[func(*int)].M":                      {"m.T[func(*int)]", "M"},
		"go:builtin.error.Error":                 {"error", "Error"},
	} {
		if s := parseSymbol(whole); [2]string{s.receiver(), s.method()} != want {
			t.Errorf("%s is the method %s of %s, want %q", whole, s.method(), s.receiver(), want)
		}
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
