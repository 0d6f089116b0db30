package refused

import (
	"fmt"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/vet/testdata/library"
)

func factorial(n int) int { return n * factorial(n-1) }

// Launch reaches package tables only through library.
func Launch(s *grain.Space, x grain.View1[int]) {
	sum, table := 0, library.Open()
	grain.For(s, x.Range(), func(i int) {
		sum += x.At(i)
	})
	grain.For(s, x.Range(), func(i int) {
		x.Set(i, factorial(i))
	})
	grain.For(s, x.Range(), func(i int) {
		x.Set(i, table.Find(i))
	})
	grain.For(s, x.Range(), func(i int) {
		fmt.Println(i)
	})
}
