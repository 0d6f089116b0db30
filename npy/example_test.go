package npy_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/npy"
)

func Example() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()
	dir, err := os.MkdirTemp("", "npy")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "field.npy")

	if err := npy.Save(path, grain.Wrap2([]float64{1, 2, 3, 4, 5, 6}, 2, 3)); err != nil {
		log.Fatal(err)
	}
	field, err := npy.Load[grain.View2[float64]](space, path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(field.Label(), field.Shape())
	fmt.Println(field.Index(1, 2).Download())
	// Output:
	// field.npy [2 3]
	// [3 6] <nil>
}
