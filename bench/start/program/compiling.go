package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/grainhpc/grain/profile"
)

// compiling is a hook that adds up the steps of each kernel's compilation, by its name.
type compiling map[string]time.Duration

func (compiling) Begin(profile.Event) {}

func (c compiling) End(e profile.Event) {
	if e.Kind == profile.Compile {
		c[e.Name] += e.Duration
	}
}

func (c compiling) print() {
	times := slices.Sorted(maps.Values(c))
	fmt.Printf("compiling one of %d kernels: median %.1f ms, most %.1f ms\n", len(times), 1e3*times[len(times)/2].Seconds(), 1e3*slices.Max(times).Seconds())
}
