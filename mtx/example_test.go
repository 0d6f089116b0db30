package mtx_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/grainhpc/grain/mtx"
)

func Example() {
	m, err := mtx.Read[float64](strings.NewReader(`%%MatrixMarket matrix coordinate real symmetric
3 3 3
1 1 4
3 1 -1.5
2 2 5
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Entries)
	a, err := m.CSR()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.RowStart, a.Col, a.Values)
	// Output:
	// [{0 0 4} {0 2 -1.5} {1 1 5} {2 0 -1.5}]
	// [0 2 3 4] [0 2 1 0] [4 -1.5 5 -1.5]
}
