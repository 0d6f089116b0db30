package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m, main) }

func TestCompare(t *testing.T) {
	want := regexp.MustCompile(`^C +80000 bytes .* GB/s\ngrain +80000 bytes .* GB/s\ngrain runs at \d+\.\d\dx`)
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		for _, setting := range append(mpitest.Settings(), mpitest.AsMain) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		var out strings.Builder
		err := compare(&out, options{mpicc: m.Compiler(), mpirun: strings.Join(m.Launcher(), " "), bytes: 80000, trips: 2, rounds: 1})
		if err != nil || !want.MatchString(out.String()) {
			t.Errorf("got %q, %v", out.String(), err)
		}
	})
}
