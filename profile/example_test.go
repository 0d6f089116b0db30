package profile_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/profile"
)

// A printer is a hook that says when a kernel or a region has finished.
type printer struct{}

func (printer) Begin(profile.Event) {}

func (printer) End(e profile.Event) {
	if e.Kind == profile.Kernel || e.Kind == profile.Region {
		fmt.Println(e.Kind, e.Name) // and e.Duration is how long the device took
	}
}

func ExampleHook() {
	remove := grain.AddHook(printer{})
	defer remove()

	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()
	x, err := grain.NewView1[int](space, "x", 1000)
	if err != nil {
		log.Fatal(err)
	}
	defer space.Region("set up").End()
	if err := grain.For(space, x.Range().Label("squares"), func(i int) { x.Set(i, i*i) }); err != nil {
		log.Fatal(err)
	}
	// Output:
	// kernel squares
	// region set up
}
