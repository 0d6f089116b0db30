package record

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/ptxsim"
	"github.com/grainhpc/grain/profile"
)

const side = 60 // of a square

// squares returns some views, with a different number in each element.
func squares(t *testing.T, s *grain.Space, n int) (views []grain.View2[float64]) {
	for k := range n {
		v, err := grain.NewView2[float64](s, "square", side, side, grain.LayoutRight)
		check(t, err)
		check(t, grain.For2(s, v.Range(), func(i, j int) { v.Set(i, j, float64(i*side+j+k)) }))
		views = append(views, v)
	}
	return views
}

// replayed returns what one replay of some launches does on a simulated GPU.
func replayed(t *testing.T, s *grain.Space, launches func(*grain.Space) error) ptxsim.Counts {
	recording, err := grain.Record(s, launches)
	check(t, err)
	counts, err := ptxsim.Count(s, func() error { return errors.Join(recording.Replay(), s.Fence()) })
	check(t, err)
	return counts
}

const squareBytes = 8 * side * side

var interior = grain.MDRange([2]int{1, 1}, [2]int{side - 1, side - 1})

func average(s *grain.Space, dst, src grain.View2[float64]) error {
	return grain.For2(s, interior.Label("average"), func(i, j int) {
		dst.Set(i, j, (src.At(i-1, j)+src.At(i+1, j)+src.At(i, j-1)+src.At(i, j+1))/4)
	})
}

func double(s *grain.Space, dst, src grain.View2[float64]) error {
	return grain.For2(s, dst.Range().Label("double"), func(i, j int) { dst.Set(i, j, 2*src.At(i, j)) })
}

func TestPointwiseLaunchesAreFused(t *testing.T) {
	s := ptxsim.Open(t)
	v := squares(t, s, 3)
	total, err := grain.NewView0[float64](s, "total")
	check(t, err)
	x, spare, ones := v[0], v[1], v[2]
	counts := replayed(t, s, func(s *grain.Space) error {
		return errors.Join(
			grain.Fill(s, ones, 1.0), grain.Copy(s, spare, x), double(s, x, spare), grain.Discard(s, spare),
			grain.ReduceInto(s, x.Range(), grain.Sum[float64](), total, func(p [2]int) float64 { return x.At(p[0], p[1]) + ones.At(p[0], p[1]) }))
	})
	// The reduction moves a few bytes of its own.
	if counts.Launches != 1 || counts.Loaded/squareBytes != 1 || counts.Stored/squareBytes != 2 {
		t.Errorf("got %+v, want one launch that loads %d bytes and stores twice as many", counts, squareBytes)
	}
	got, err := total.Download()
	if want := float64(side * side * side * side); err != nil || got[0] != want { // the sum of that many odd numbers
		t.Errorf("the sum is %v, %v; want %v", got, err, want)
	}
}

func TestStencilsAreFusedWithWhatFeedsThem(t *testing.T) {
	eagerly(t)
	s := ptxsim.Open(t)
	v := squares(t, s, 3)
	counts := replayed(t, s, func(s *grain.Space) error {
		return errors.Join(double(s, v[1], v[0]), average(s, v[2], v[1]), grain.Discard(s, v[1]))
	})
	if want := int64(8 * (side - 2) * (side - 2)); counts.Launches != 1 || counts.Stored != want {
		t.Errorf("got %+v, want one launch that stores %d bytes", counts, want)
	}
	if got, err := v[2].Download(); err != nil || got[side+1] != 2*(side+1) {
		t.Errorf("the first average is %v, %v; want %v", got[side+1], err, 2*(side+1))
	}
}

// Another stream may be writing the cells that a recording does not.
func TestOnlyWrittenCellsComeHome(t *testing.T) {
	eagerly(t)
	s := ptxsim.Open(t)
	v := squares(t, s, 2)
	counts := replayed(t, s, func(s *grain.Space) error {
		return errors.Join(average(s, v[1], v[0]), average(s, v[0], v[1]))
	})
	// The first kernel stores all of one view in its twin and the interior of the other, and the second copies an interior.
	if want := int64(squareBytes + 2*8*(side-2)*(side-2)); counts.Launches != 2 || counts.Stored != want {
		t.Errorf("got %+v, want two launches that store %d bytes", counts, want)
	}
}

func TestSmallLaunchesAreMerged(t *testing.T) {
	s := ptxsim.Open(t)
	v := squares(t, s, 1)[0]
	counts := replayed(t, s, func(s *grain.Space) (err error) {
		for row := range 5 {
			err = errors.Join(err, grain.For(s, grain.Range(0, 10+row), func(j int) { v.Set(row, j, -1) }))
		}
		return err
	})
	got, err := v.Download()
	check(t, err)
	if written := len(got) - len(slices.DeleteFunc(got, func(x float64) bool { return x < 0 })); counts.Launches != 1 || written != 60 {
		t.Errorf("%d launches wrote %d elements, want 1 and 60", counts.Launches, written)
	}
}

func TestFusedDivisionsAreGos(t *testing.T) {
	t.Run("float64", testDivisions[float64](math.SmallestNonzeroFloat64, math.MaxFloat64))
	t.Run("float32", testDivisions[float32](math.SmallestNonzeroFloat32, math.MaxFloat32))
}

func testDivisions[T float32 | float64](least, most T) func(*testing.T) {
	values := []T{0, least, 1, 3, most, T(math.Inf(1)), T(math.NaN())}
	for _, x := range values {
		values = append(values, -x)
	}
	n := len(values)
	return func(t *testing.T) {
		graintest.Run(t, func(t *testing.T, s *grain.Space) {
			q, err := grain.NewView1[T](s, "quotients", n*n)
			check(t, err)
			operands, err := grain.Upload(s, "operands", values)
			check(t, err)
			recording, err := grain.Record(s, func(s *grain.Space) error {
				return errors.Join(
					grain.For(s, q.Range(), func(i int) { q.Set(i, operands.At(i/n)) }),
					grain.For(s, q.Range(), func(i int) { q.Set(i, q.At(i)/operands.At(i%n)) }))
			})
			check(t, err)
			check(t, recording.Replay())
			got, err := q.Download()
			check(t, err)
			for i, x := range got {
				if want := values[i/n] / values[i%n]; math.Float64bits(float64(x)) != math.Float64bits(float64(want)) && (x == x || want == want) {
					t.Errorf("%v / %v is %v, want %v", values[i/n], values[i%n], x, want)
				}
			}
		})
	}
}

func TestCheckReportsAReadOfWhatIsDiscarded(t *testing.T) {
	s, err := grain.Open("check")
	if err != nil {
		t.Skip(err)
	}
	defer s.Close()
	v := squares(t, s, 2)
	check(t, errors.Join(grain.Discard(s, v[0]), double(s, v[0], v[1]), double(s, v[1], v[0]), s.Fence()))
	err = errors.Join(grain.Discard(s, v[0].Index(0, 7)), double(s, v[1], v[0]), s.Fence())
	if err == nil || !strings.Contains(err.Error(), "uninitialised") {
		t.Errorf("got %v, want a report of a read that is uninitialised", err)
	}
}

// kernelNames is a hook that lists the kernels that have ended.
type kernelNames struct {
	sync.Mutex
	names []string
}

func (*kernelNames) Begin(profile.Event) {}

func (k *kernelNames) End(e profile.Event) {
	k.Lock()
	defer k.Unlock()
	if e.Kind == profile.Kernel {
		k.names = append(k.names, e.Name)
	}
}

func TestTheProfileNamesFusedKernels(t *testing.T) {
	eagerly(t)
	var hook kernelNames
	defer grain.AddHook(&hook)()
	s := ptxsim.Open(t)
	v := squares(t, s, 3)
	hook.names = nil
	replayed(t, s, func(s *grain.Space) error { return errors.Join(double(s, v[1], v[0]), average(s, v[2], v[1])) })
	if want := []string{"double + average"}; !slices.Equal(hook.names, want) {
		t.Errorf("the kernels are %q, want %q", hook.names, want)
	}
}

func TestGridsAreFused(t *testing.T) {
	ptxsim.Open(t)
	cmd := exec.Command(os.Args[0], "-test.run=^TestRandomGrids$", "-sequences=8")
	cmd.Env = append(os.Environ(), "GRAIN_EXPLAIN=1", "GRAIN_TEST_SPACES="+ptxsim.Kind, "GRAIN_TEST_CROSS=")
	out, err := cmd.CombinedOutput()
	check(t, err)
	for _, text := range []string{
		": fused point by point, to move about", ": fused in strips, to move about", "a view is copied back", "; it ends, since the next",
		": not fused, since it has a check that was not proved away", "in all: about",
	} {
		if !strings.Contains(string(out), text) {
			t.Errorf("the explanation lacks %q", text)
		}
	}
}
