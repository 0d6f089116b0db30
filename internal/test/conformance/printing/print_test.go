//go:build linux

package printing

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"golang.org/x/sys/unix"
)

// printed returns the lines that f writes to the process's standard error, sorted.
func printed(t *testing.T, f func()) []string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	saved, err := unix.Dup(unix.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(saved)
	if err := unix.Dup3(int(file.Fd()), unix.Stderr, 0); err != nil {
		t.Fatal(err)
	}
	f()
	if err := unix.Dup3(saved, unix.Stderr, 0); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(strings.Lines(string(text)))
}

type celsius float32

func TestEveryKindOfOperand(t *testing.T) {
	awkward := "100%d \"*/ \\ é\x00"
	body := func(i int) {
		parity := "even"
		if i%2 == 1 {
			parity = "odd"
		}
		println(i, parity, int8(-i), uint64(i)<<61, i > 2, awkward, "")
		println(float64(i)/3, celsius(i)/7, math.Inf(i-2), complex(float32(i), -0.5), complex(1e300, float64(i)))
		if i == 3 {
			print("no", "spaces", i, "\n")
			println()
		}
	}
	want := printed(t, func() {
		for i := range 5 {
			body(i)
		}
	})
	if len(want) != 12 {
		t.Fatalf("plain Go printed %q", want)
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for range 2 {
			var err error
			if got := printed(t, func() { err = grain.For(s, grain.Range(0, 5), body) }); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %q and error %v, want %q", got, err, want)
			}
		}
	})
}

func TestOnceForEachThread(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var err error
		got := printed(t, func() {
			err = grain.For(s, grain.Teams(1, 2).Lanes(4), func(m grain.Team) {
				println("thread", m.Rank())
				m.Barrier()
				for j := range m.VectorRange(0, m.Rank()*2).All() {
					println("lane", j)
				}
			})
		})
		if want := []string{"lane 0\n", "lane 1\n", "thread 0\n", "thread 1\n"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q and error %v, want %q", got, err, want)
		}
	})
}

func TestBeforeAFailure(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var err error
		got := printed(t, func() {
			err = grain.For(s, grain.Range(0, 1), func(i int) {
				println("dividing by", i)
				println(1 / i)
			})
		})
		if _, failed := errors.AsType[*grain.KernelError](errors.Join(err, s.Fence())); !failed || !slices.Equal(got, []string{"dividing by 0\n"}) {
			t.Errorf("got %q, and a failure: %t", got, failed)
		}
	})
}

func TestPastTheLimit(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if strings.Contains(s.Name(), "uncompiled") {
			t.Skip("plain Go has no limit")
		}
		var err error
		got := printed(t, func() { err = grain.For(s, grain.Range(0, 1<<20), func(int) { print("", "") }) })
		if err != nil || len(got) != 1 || !strings.Contains(got[0], "left out") {
			t.Errorf("got %q and error %v, want a notice", got, err)
		}
	})
}
