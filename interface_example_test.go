package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

// A Potential gives the energy of two particles at a distance.
type Potential interface{ Energy(r float64) float64 }

type Spring struct{ Stiffness, Length float64 }

func (s Spring) Energy(r float64) float64 { return s.Stiffness * (r - s.Length) * (r - s.Length) / 2 }

type LennardJones struct{ Epsilon, Sigma float64 }

func (p *LennardJones) Energy(r float64) float64 {
	s := p.Sigma / r
	s6 := s * s * s * s * s * s
	return 4 * p.Epsilon * s6 * (s6 - 1)
}

// Cutoff is another potential, up to a distance.
type Cutoff struct {
	Potential
	Radius float64
}

func (c Cutoff) Energy(r float64) float64 {
	if r > c.Radius {
		return 0
	}
	return c.Potential.Energy(r)
}

// chainEnergy adds up the energy between neighbours.
func chainEnergy(space *grain.Space, x grain.View1[float64], p Potential) (float64, error) {
	return grain.Reduce(space, grain.Range(1, x.Len()), grain.Sum[float64](), func(i int) float64 {
		return p.Energy(x.At(i) - x.At(i-1))
	})
}

// A kernel may call the methods of an interface that it captures. The launch sees the dynamic type and inlines them,
// where C++ would need a template. Each type is compiled once, and its fields are read at every launch.
func Example_potential() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()
	x, err := grain.Upload(space, "x", []float64{0, 1, 3, 7})
	if err != nil {
		log.Fatal(err)
	}
	spring := Spring{Stiffness: 2, Length: 1}
	for _, p := range []Potential{spring, &LennardJones{Epsilon: 1, Sigma: 1}, Cutoff{spring, 2.5}} {
		energy, err := chainEnergy(space, x, p)
		fmt.Printf("%.4f %v\n", energy, err)
	}
	// Output:
	// 10.0000 <nil>
	// -0.0625 <nil>
	// 1.0000 <nil>
}
