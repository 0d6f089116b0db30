package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestClassS(t *testing.T) {
	for name, want := range map[string]string{
		"ep": "\nannuli: [6140517 5865300 1100361 68546 1648 17 0 0 0 0]\n",
		"is": "\nranks in round 10: [10 28 356 64907 65453]\n",
		"mg": "\nnorm of the residual: 5.30770700",
	} {
		t.Run(name, func(t *testing.T) {
			graintest.Run(t, func(t *testing.T, space *grain.Space) {
				p, err := choose([]string{name, "s"})
				if err != nil {
					t.Fatal(err)
				}
				var out, progress strings.Builder
				if err := run(&out, &progress, space, p); err != nil {
					t.Fatal(err)
				}
				for _, want := range []string{want, "\nverification: passed\n", " Mop/s\n"} {
					if !strings.Contains(out.String(), want) {
						t.Errorf("%q is not in:\n%s", want, &out)
					}
				}
				if name == "is" && !strings.Contains(progress.String(), "/10)") {
					t.Errorf("the progress bar does not count to 10 rounds: %q", &progress)
				}
			})
		})
	}
}

func TestDisagreementFails(t *testing.T) {
	space, err := grain.Open("threads")
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	ep, is, mg := epClasses["S"].(epClass), isClasses["S"].(isClass), mgClasses["S"].(mgClass)
	ep.want.annuli[5]++
	is.probes[4].slope = 1
	mg.norm *= 1 + 2*tolerance
	for p, want := range map[problem]string{ep: "annuli: got", is: "ranks in round 1: got", mg: "norm of the residual: got"} {
		var out strings.Builder
		err := run(&out, io.Discard, space, p)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(out.String(), "passed") {
			t.Errorf("%v: got %v, want an error with %q; the output is\n%s", p, err, want, &out)
		}
	}
	if approximately("x", math.NaN(), 1).agrees {
		t.Error("NaN agrees with 1")
	}
}

func TestWrongRanksLeaveKeysOutOfOrder(t *testing.T) {
	space, err := grain.Open("threads")
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	s := is{isClass: isClass{keys: 3}, space: space, key: grain.Wrap1([]int32{2, 0, 1}), rank: grain.Wrap1([]int32{0, 2, 1})}
	if n, err := s.descents(); n != 1 || err != nil {
		t.Errorf("got %d descents, %v; want 1", n, err)
	}
}

func TestSkip(t *testing.T) {
	g := epSeed
	for n := range 3000 {
		if got := epSeed.skip(n); got != g {
			t.Fatalf("skipping %d numbers gives %d, but drawing them gives %d", n, got, g)
		}
		g.next()
	}
}

func TestArguments(t *testing.T) {
	for _, args := range []string{"mg W", "MG w", "Mg w"} {
		if p, err := choose(strings.Fields(args)); p != mgClasses["W"] {
			t.Errorf("%s: got %v, %v", args, p, err)
		}
	}
	for args, want := range map[string]string{
		"":       "must be a benchmark and a class",
		"ep S S": "must be a benchmark and a class",
		"cg S":   `benchmark is "cg", but must be ep, is or mg`,
		"is B":   `class is "B", but must be S, W or A`,
	} {
		if _, err := choose(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", args, err, want)
		}
	}
}
