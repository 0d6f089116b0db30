package graintest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestRun(t *testing.T) {
	Run(t, func(t *testing.T, s *grain.Space) {
		t.Parallel()
		x, err := grain.Upload(s, "x", []int{1, 2, 3})
		if err != nil {
			t.Fatal(err)
		}
		if err := grain.For(s, x.Range(), func(i int) { *x.Ptr(i) *= 2 }); err != nil {
			t.Fatal(err)
		}
		Equal(t, x, grain.Wrap1([]int{2, 4, 6}))
	})
}

func TestSetting(t *testing.T) {
	t.Setenv("GRAIN_TEST_SPACES", " threads:2, serial,")
	var workers []int
	for range 2 {
		Run(t, func(t *testing.T, s *grain.Space) {
			workers = append(workers, s.Concurrency())
			if err := s.Close(); err != nil { // which must not harm the next test
				t.Error(err)
			}
		})
	}
	if want := []int{2, 1, 2, 1}; !slices.Equal(workers, want) {
		t.Errorf("ran on %v workers, want %v", workers, want)
	}
}

// TestFailures runs itself again, to see a test fail.
func TestFailures(t *testing.T) {
	if os.Getenv("GRAINTEST_CHILD") != "" {
		Run(t, func(t *testing.T, s *grain.Space) {
			if err := grain.For(s, grain.Range(0, 1), func(int) { panic("left behind") }); err != nil {
				t.Log(err)
			}
		})
		return
	}
	for space, want := range map[string]string{"abacus": "unknown name", "omp": "still queued on omp:0"} {
		t.Run(space, func(t *testing.T) {
			cmd := exec.Command(os.Args[0], "-test.run=^TestFailures$")
			cmd.Env = append(os.Environ(), "GRAINTEST_CHILD=1", "GRAIN_TEST_SPACES="+space)
			out, err := cmd.CombinedOutput()
			switch text := string(out); {
			case strings.Contains(text, "plain go command"):
				t.Skip(text)
			case strings.Contains(text, `opening space "omp"`):
				testenv.Missing(t, "%s", text)
			case err == nil || !strings.Contains(text, want):
				t.Errorf("the test ended with %v, and did not say %q:\n%s", err, want, text)
			}
		})
	}
}
