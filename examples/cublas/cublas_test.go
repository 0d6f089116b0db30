//go:build linux && (amd64 || arm64) && !grain_nodl

package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestProduct(t *testing.T) {
	space, err := grain.Open("cuda")
	if err != nil {
		t.Skip(err)
	}
	defer space.Close()
	for _, size := range [][3]int{{1, 1, 1}, {37, 5, 101}, {300, 200, 100}, {0, 4, 4}, {4, 4, 0}} {
		if err := run(space, size[0], size[1], size[2]); errors.Is(err, errNoLibrary) {
			testenv.Missing(t, "%v", err)
		} else if err != nil {
			t.Errorf("%v: %v", size, err)
		}
	}
}

func TestVerify(t *testing.T) {
	// A is [-3 -2], and the columns of B are [-5 -4] and [0 1].
	if err := verify([]float64{23, -2}, 1, 2, 2); err != nil {
		t.Error(err)
	}
	if err := verify([]float64{23, 2}, 1, 2, 2); err == nil || !strings.Contains(err.Error(), "(0, 1)") {
		t.Errorf("a wrong product gives %v", err)
	}
}
