package main

import (
	"io"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mtx"
)

// The rows have every length from 0 up to the longest, and whole numbers, whose sums are exact in any order.
func TestProducts(t *testing.T) {
	const n = 301
	onEverySpace(t, func(t *testing.T, space *grain.Space) {
		for _, longest := range []int{3, 40, n} {
			m := &mtx.CSR[float64]{Rows: n, Cols: n, RowStart: []int{0}}
			x, want := make([]float64, n), make([]float64, n)
			for i := range n {
				x[i] = float64(i%11 - 5)
			}
			for i := range n {
				for k := range i % (longest + 1) {
					j, value := k*(n/longest), float64((i+k)%7-3)
					m.Col, m.Values = append(m.Col, int32(j)), append(m.Values, value)
					want[i] += value * x[j]
				}
				m.RowStart = append(m.RowStart, len(m.Col))
			}
			for _, how := range []product{perRow, withTeam} {
				sys, err := newSystem(space, m, x, how)
				if err != nil {
					t.Fatal(err)
				}
				if err := sys.a.multiply(space, sys.ap, sys.b); err != nil {
					t.Fatal(err)
				}
				if got, err := sys.ap.Download(); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s, with rows of up to %d entries: the product is wrong; %v", how, longest, err)
				}
			}
		}
		if err := run(io.Discard, space, "", 7, withTeam); err != nil {
			t.Error(err)
		}
	})
}

func TestProductFlag(t *testing.T) {
	space := open(t, "serial")
	for name, want := range map[string]bool{"auto": false, "rows": false, "teams": true} {
		var p product
		if err := p.Set(name); err != nil || p.byTeams(space) != want {
			t.Errorf("%s: by teams %v, want %v; %v", name, p.byTeams(space), want, err)
		}
	}
	if new(product).Set("columns") == nil {
		t.Error("an unknown form is accepted")
	}
}
