package mpi_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/mpi"
)

// shift sends src to the next rank, and returns the error of receiving dst from the one before.
func shift[V grain.View[T], W grain.View[U], T, U any](t *testing.T, dst W, src V) error {
	t.Helper()
	sending := must(mpi.Isend(world, src, next, 0))
	err := mpi.Recv(world, dst, prev, 0)
	check(t, sending.Wait())
	return err
}

func TestViews(t *testing.T) { graintest.Run(t, testViews) }

func testViews(t *testing.T, s *grain.Space) {
	// The first fits in an envelope, and the last is past every MPI's eager limit.
	for _, shape := range [][2]int{{9, 11}, {0, 11}, {130, 90}} {
		rows, cols := shape[0], shape[1]
		for _, from := range storages {
			src, _ := from.matrix(s, rank, rows, cols)
			for _, to := range storages {
				dst, whole := to.matrix(s, 99, rows, cols)
				check(t, shift(t, dst, src))
				written := slices.DeleteFunc(must(whole.Download()), func(x int) bool { return x == 0 })
				if !graintest.Equal(t, dst, numberedMatrix(prev, rows, cols)) || len(written) != rows*cols {
					t.Fatalf("%v from %+v to %+v wrote %d elements", shape, from, to, len(written))
				}
			}
		}
	}
}

func TestRanksAndTypes(t *testing.T) {
	type odd struct {
		A [3]byte
		B bool
		C byte
	}
	s := must(grain.Open("serial"))
	defer s.Close()
	one, got := must(grain.NewView0[odd](s, "one")), make([]odd, 2)
	one.Set(odd{[3]byte{1, 2, byte(rank)}, true, 5})
	check(t, shift(t, grain.Wrap1(got).Slice(0, 1, 2), one))
	if want := []odd{{}, {[3]byte{1, 2, byte(prev)}, true, 5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	plane := grain.Wrap2(make([]int, 6), 2, 3, grain.LayoutLeft)
	check(t, shift(t, plane, grain.Wrap8(numbered(rank, 6), 1, 2, 1, 1, 1, 3, 1, 1)))
	graintest.Equal(t, plane, numberedMatrix(prev, 2, 3))
}

func TestMismatch(t *testing.T) {
	for _, n := range []int{6, 60000} {
		src, kept := grain.Wrap1(numbered(rank, n)), numbered(99, n+1)
		for _, m := range []int{n - 1, n + 1, 0} {
			wantError(t, shift(t, grain.Wrap1(kept[:m]), src), fmt.Sprintf("rank %d", prev), fmt.Sprintf("shape [%d], and this rank wants [%d]", n, m))
		}
		wantError(t, shift(t, grain.Wrap2(kept, 2, n/2), src), "shape")
		wantError(t, shift(t, grain.Wrap1(make([]float64, n)), src), "type int, and this rank wants float64")
		if !slices.Equal(kept, numbered(99, n+1)) {
			t.Error("a refused message was written")
		}
		check(t, shift(t, grain.Wrap1(kept[:n]), src))
		graintest.Equal(t, grain.Wrap1(kept[:n]), grain.Wrap1(numbered(prev, n)))
	}
}

func TestBadAddress(t *testing.T) {
	v := grain.Wrap1([]int{1})
	wantError(t, mpi.Send(world, v, size, 0), fmt.Sprint("no rank ", size))
	wantError(t, mpi.Recv(world, v, mpi.Any, 0), "no rank -1")
	wantError(t, mpi.Send(world, v, 0, -1), "tag -1")
	wantError(t, mpi.Send(nil, v, 0, 0), "communicator is nil")
	wantError(t, new(mpi.Comm).Barrier(), "did not come from Run")
	wantError(t, mpi.Send(world, grain.View0[int]{}, 0, 0), "zero View0")
	v.Free()
	wantError(t, mpi.Send(world, v, 0, 0), "after Free")
	wantError(t, mpi.Recv(world, v, 0, 0), "after Free")
}

// Messages of both kinds are taken out of order by tag, and in order within one, with nothing but the requests to keep them alive.
func TestOrder(t *testing.T) {
	const n, tags = 600, 3 // more than MPI is asked about at once
	length := func(i int) int { return 1 + i%2*2000 }
	var requests []*mpi.Request
	for i := range n {
		requests = append(requests, must(mpi.Isend(world, grain.Wrap1(numbered(i, length(i))), next, i%tags<<40)))
	}
	debug.FreeOSMemory()
	got := make([][]int, n)
	for tag := tags - 1; tag >= 0; tag-- {
		for i := tag; i < n; i += tags {
			got[i] = make([]int, length(i))
			requests = append(requests, must(mpi.Irecv(world, grain.Wrap1(got[i]), prev, tag<<40)))
		}
	}
	check(t, mpi.WaitAll(requests...))
	for i := range got {
		if !slices.Equal(got[i], numbered(i, length(i))) {
			t.Fatalf("message %d starts with %x", i, got[i][0])
		}
	}
}

func TestProbe(t *testing.T) {
	c := must(world.Split(0, -rank))
	check(t, mpi.Send(c, numberedMatrix(c.Rank(), c.Rank()+1, 2), 0, 10+c.Rank()))
	for seen := map[int]bool{}; c.Rank() == 0 && len(seen) < size; {
		m := must(c.Probe(mpi.Any, mpi.Any))
		if again := must(c.Probe(m.From, m.Tag)); seen[m.From] || m.Tag != 10+m.From || !slices.Equal(again.Shape, []int{m.From + 1, 2}) {
			t.Fatalf("got %+v and then %+v", m, again)
		}
		seen[m.From] = true
		dst := numberedMatrix(99, m.Shape[0], m.Shape[1])
		check(t, mpi.Recv(c, dst, m.From, m.Tag))
		graintest.Equal(t, dst, numberedMatrix(m.From, m.From+1, 2))
	}
}

func TestGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for tag := range 4 {
		group.Go(func() {
			for i := range 5 {
				must(0, mpi.Send(world, grain.Wrap1(numbered(10*tag+i, 3000)), next, tag))
			}
		})
		group.Go(func() {
			dst := grain.Wrap1(make([]int, 3000))
			for i := range 5 {
				must(0, mpi.Recv(world, dst, prev, tag))
				graintest.Equal(t, dst, grain.Wrap1(numbered(10*tag+i, 3000)))
			}
		})
	}
	group.Wait()
}

func TestDone(t *testing.T) {
	dst := grain.Wrap1(make([]int, 50000))
	receiving := must(mpi.Irecv(world, dst, prev, 0))
	if receiving.Done() {
		t.Error("a receive is done before its send")
	}
	check(t, world.Barrier())
	sending := must(mpi.Isend(world, grain.Wrap1(numbered(rank, 50000)), next, 0))
	for !receiving.Done() {
		runtime.Gosched()
	}
	check(t, mpi.WaitAll(receiving, sending, receiving, nil))
	graintest.Equal(t, dst, grain.Wrap1(numbered(prev, 50000)))
}

func TestNoCopy(t *testing.T) {
	const n = 1 << 20
	for _, layout := range []grain.Layout{grain.LayoutRight, grain.LayoutLeft} {
		src, dst := grain.Wrap2(numbered(rank, n), 1024, 1024, layout), grain.Wrap2(make([]int, n), 1024, 1024, layout)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		receiving := must(mpi.Irecv(world, dst, prev, 0))
		check(t, mpi.Send(world, src, next, 0))
		check(t, receiving.Wait())
		runtime.ReadMemStats(&after)
		if grown := after.TotalAlloc - before.TotalAlloc; grown > n || !slices.Equal(must(dst.Data()), numbered(prev, n)) {
			t.Errorf("%v: the message allocated %d bytes, and ends with %x", layout, grown, dst.At(1023, 1023))
		}
	}
}

func TestPast2GiB(t *testing.T) {
	if size != 2 || testing.Short() {
		t.Skip("it is for a job of two ranks, and takes 2 GiB")
	}
	const n, step = 1<<31 + 12345, 1<<20 - 1
	data := make([]byte, n)
	marks := grain.Wrap1(data).Slice(0, (n-1)%step, n).Step(0, step) // the last byte is one
	for i := 0; rank == 0 && i < marks.Len(); i++ {
		marks.Set(i, byte(1+i%251))
	}
	check(t, mpi.Broadcast(world, grain.Wrap1(data), 0))
	for i := range marks.Len() {
		if marks.At(i) != byte(1+i%251) {
			t.Fatalf("mark %d is %d", i, marks.At(i))
		}
	}
}
