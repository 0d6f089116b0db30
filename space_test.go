package grain_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// openForTest opens a space for the length of the test, which it skips for want of a GPU.
func openForTest(t *testing.T, name string) *grain.Space {
	t.Helper()
	s, err := grain.Open(name)
	if err != nil && (name == "cuda" || name == "vulkan") {
		t.Skip(err)
	}
	succeed(t, err)
	t.Cleanup(func() { succeed(t, s.Close()) })
	return s
}

func onEverySpace(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	for _, name := range []string{"serial", "threads:3", "cuda", "vulkan"} {
		t.Run(name, func(t *testing.T) { f(t, openForTest(t, name)) })
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sure is for the steps of a test that are not its subject.
func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// panicOf returns the error that f panics with, or nil.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestOpenReadsNames(t *testing.T) {
	t.Setenv("GRAIN_SPACE", " Threads : 5\n")
	for name, want := range map[string]string{"serial": "serial", "THREADS:2": "threads:2", "": "threads:5"} {
		s := openForTest(t, name)
		if got, _, _ := strings.Cut(s.Name(), " "); got != want || !s.IsHost() || s.Layout() != grain.LayoutRight {
			t.Errorf("Open(%q) is %s, host %v, %v", name, s.Name(), s.IsHost(), s.Layout())
		}
	}
}

func TestOpenRefusesBadNames(t *testing.T) {
	for name, want := range map[string]string{
		"metal":       "serial, threads[:N], cuda[:N]",
		"serial:2":    "takes no number",
		"threads:0":   "from 1 up",
		"threads:":    "from 1 up",
		"threads:1:2": "from 1 up",
		"cuda:-1":     "from 0 up",
	} {
		failsWith(t, errorOf(grain.Open(name)), name, want)
	}
	t.Setenv("GRAIN_SPACE", "metal")
	failsWith(t, errorOf(grain.Open("")), "metal", "$GRAIN_SPACE")
	if !abi.Enabled() {
		failsWith(t, errorOf(grain.Open("cuda")), "go tool grain")
	}
}

func TestOpenSaysOnceThatItIsUncompiled(t *testing.T) {
	if os.Getenv("GRAIN_TEST_CHILD") != "" {
		if abi.Enabled() {
			testenv.DenyExecutableMemory(t)
		}
		openForTest(t, "")
		openForTest(t, "")
		return
	}
	child := exec.Command(sure(os.Executable()), "-test.run=^"+t.Name()+"$", "-test.v")
	child.Env = append(os.Environ(), "GRAIN_TEST_CHILD=1", "GRAIN_SPACE=serial", "GRAIN_TEST_CROSS=")
	out, err := child.CombinedOutput()
	if child.Process == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%v\n%s", err, out)
	}
	if err != nil || strings.Count(string(out), "kernels run slowly, on serial (uncompiled)") != 1 {
		t.Errorf("error %v, output:\n%s", err, out)
	}
}

func TestNoSpaceIsAnError(t *testing.T) {
	open := openForTest(t, "serial")
	for _, s := range []*grain.Space{nil, {}} {
		for _, err := range []error{
			s.Fence(), s.Close(), s.After(open), open.After(s), errorOf(s.Stream()),
			errorOf(grain.NewView0[int](s, "x")), grain.Fill(s, grain.Wrap1([]int{1}), 0),
		} {
			failsWith(t, err, "did not come from Open")
		}
	}
}

func TestClosingAStreamKeepsItsViews(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		stream := sure(s.Stream())
		v := sure(grain.Upload(stream, "v", []int{1, 2}))
		succeed(t, stream.Close())
		failsWith(t, stream.Fence(), "closed")
		failsWith(t, s.After(stream), "closed")
		holds(t, v, 1, 2)
	})
}

func TestClosingASpaceEndsEverything(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		stream, other := sure(sure(s.Stream()).Stream()), openForTest(t, "serial")
		v := sure(grain.NewView1[int](s, "v", 2, grain.Pinned))
		data := sure(v.Data())
		succeed(t, s.Close())
		for _, err := range []error{
			s.Fence(), stream.Fence(), stream.After(other), errorOf(s.Stream()), errorOf(grain.Upload(s, "x", data)),
			errorOf(v.Download()), errorOf(v.Mirror()), errorOf(v.Resize(3)), grain.Fill(other, v, 1), panicOf(func() { v.At(0) }),
		} {
			failsWith(t, err, "closed")
		}
		data[1]++ // still Go's memory
		v.Free()
		succeed(t, stream.Close())
	})
}

func TestCloseWhileOthersWork(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		round := func() error {
			stream, err := s.Stream()
			if err != nil {
				return err
			}
			defer stream.Close()
			v, err := grain.Upload(stream, "v", []int{1, 2, 3})
			if err != nil {
				return err
			}
			defer v.Free()
			got, err := v.Download()
			if err == nil && got[2] != 3 {
				t.Errorf("downloaded %v", got)
			}
			return err
		}
		var workers sync.WaitGroup
		for range 16 {
			workers.Go(func() {
				for i := 0; ; i++ {
					if err := round(); err != nil {
						failsWith(t, err, "closed")
						return
					}
					if i == 20 {
						if err := s.Close(); err != nil {
							t.Error(err)
						}
					}
				}
			})
		}
		workers.Wait()
	})
}
