package accepted

import (
	"fmt"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/vet/testdata/library"
)

// Launch has a good kernel, and a closure that would be refused but is never launched.
func Launch(s *grain.Space, x grain.View1[float64]) error {
	table := library.Open()
	report := func(i int) { fmt.Println(table.Find(i)) }
	report(0)
	return grain.For(s, x.Range(), func(i int) { x.Set(i, math.Sqrt(float64(table.Scaled(i)))) })
}
