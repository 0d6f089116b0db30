package main

import (
	"os"
	"testing"

	"github.com/grainhpc/grain"
)

func TestDouble(t *testing.T) {
	must(os.Stat("main.go")) // a test runs in its package's folder
	space := must(grain.Open(""))
	t.Log(space.Name())
	must(0, double(space, "apart", 100))
}
