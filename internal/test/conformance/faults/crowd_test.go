//go:build long

package faults

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/grainhpc/grain"
)

// A crowd is goroutines that replace, free and read each other's views, and close each other's streams.
type crowd struct {
	space   *grain.Space
	streams [8]atomic.Pointer[grain.Space]
	views   [4]atomic.Pointer[counted]
	sums    atomic.Int64 // that were right
}

// A counted is a view that count has filled. All have one size, so a device hands a freed one's memory to the next.
type counted struct {
	view  grain.View1[int]
	first int
}

const countedLen = 5000

// step does one thing at random.
func (c *crowd) step(random *rand.Rand) error {
	stream, view := &c.streams[random.IntN(len(c.streams))], &c.views[random.IntN(len(c.views))]
	s, v := stream.Load(), view.Load()
	switch choice := random.IntN(10); {
	case s == nil || choice == 0:
		next, err := c.space.Stream()
		if err != nil {
			return err
		}
		if old := stream.Swap(next); old != nil {
			return old.Close()
		}
	case v == nil || choice < 4:
		fresh, err := grain.NewView1[int](s, "shared", countedLen, grain.NoInit)
		if err != nil {
			return err
		}
		v = &counted{fresh, random.IntN(1 << 30)}
		if err := errors.Join(count(s, fresh, v.first), s.Fence()); err != nil {
			return err
		}
		if old := view.Swap(v); old != nil && choice > 1 { // the collector gets the others
			old.view.Free()
		}
	case choice == 4:
		return s.After(c.space)
	case choice == 5:
		data, err := v.view.Download()
		if last := countedLen - 1; err == nil && data[last] != v.first+last {
			return fmt.Errorf("downloaded %d, want %d", data[last], v.first+last)
		}
		return err
	default:
		got, err := sum(s, v.view)
		if err != nil {
			return err
		}
		if want := series(v.first, countedLen); got != want {
			return fmt.Errorf("a sum is %d, want %d", got, want)
		}
		c.sums.Add(1)
	}
	return nil
}

// throng lets 64 goroutines loose on s, which they close once enough sums were right.
func throng(t *testing.T, s *grain.Space, enough int64) {
	works(t, s)
	c := &crowd{space: s}
	var all sync.WaitGroup
	for id := range uint64(64) {
		all.Go(func() {
			random := rand.New(rand.NewPCG(id, 1))
			step := func() {
				if err := c.step(random); err != nil && !strings.Contains(err.Error(), "closed") && !strings.Contains(err.Error(), "used after Free") {
					t.Error(err)
				}
			}
			for c.sums.Load() < enough && !t.Failed() {
				step()
			}
			for i := range uint64(8) {
				if step(); i == id%16 {
					if err := s.Close(); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	all.Wait()
	failsWith(t, s.Fence(), "closed")
}

func TestCrowd(t *testing.T) {
	each(t, backEnds, func(t *testing.T, name string) { throng(t, open(t, name), 500) })
}

// The collector runs all the time, and overwrites what it frees.
func TestCollectorUnderPressure(t *testing.T) {
	each(t, backEnds, func(t *testing.T, name string) {
		isolate(t, func() {
			s := open(t, name)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			var all sync.WaitGroup
			for first := range 4 {
				all.Go(func() {
					for range 10 {
						const rows, n = 8, 4000
						if got, err := sumOfGarbage(s, first, rows, n); err != nil || got != 2*rows*series(first, n) {
							t.Errorf("got %d, %v; want %d", got, err, 2*rows*series(first, n))
							return
						}
					}
				})
			}
			all.Wait()
			throng(t, s, 100)
			if runtime.ReadMemStats(&after); after.NumGC < before.NumGC+10 {
				t.Errorf("the collector ran only %d times", after.NumGC-before.NumGC)
			}
		}, "GOGC=1", "GODEBUG=clobberfree=1")
	})
}

// sumOfGarbage adds up slices and views that only the kernel refers to.
func sumOfGarbage(s *grain.Space, first, rows, n int) (int, error) {
	slices, views := make([][]int, rows), make([]grain.View1[int], rows)
	for r := range rows {
		for i := range n {
			slices[r] = append(slices[r], first+i)
		}
		var err error
		if views[r], err = grain.Upload(s, "row", slices[r]); err != nil {
			return 0, err
		}
	}
	return grain.Reduce(s, grain.Range(0, rows*n), grain.Sum[int](), func(i int) int { return slices[i/n][i%n] + views[i/n].At(i%n) })
}

// Free returns while a kernel runs. If it waited, this one would never end.
func TestFreeDuringAKernel(t *testing.T) {
	s := open(t, "serial")
	other, err := s.Stream()
	must(t, err)
	v, err := grain.NewView1[int](s, "v", 1)
	must(t, err)
	stage := make([]int64, 1)
	done := make(chan error, 1)
	go func() {
		done <- grain.For(s, grain.Range(0, 1), func(int) {
			grain.AtomicStore(&stage[0], 1)
			for grain.AtomicLoad(&stage[0]) == 1 {
			}
		})
	}()
	for atomic.LoadInt64(&stage[0]) == 0 && len(done) == 0 {
		runtime.Gosched()
	}
	v.Free()
	works(t, other)
	atomic.StoreInt64(&stage[0], 2)
	must(t, <-done)
}
