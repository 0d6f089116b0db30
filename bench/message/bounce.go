package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
)

// bounce is a rank's part: it sends n float64s there and back, and rank 0 prints the seconds that each trip took.
func bounce(world *mpi.Comm, n, trips int) error {
	if world.Size() != 2 {
		return fmt.Errorf("there are %d ranks, not 2", world.Size())
	}
	space, err := grain.Open("serial")
	if err != nil {
		return err
	}
	defer space.Close()
	out, outErr := grain.NewView1[float64](space, "out", n)
	in, inErr := grain.NewView1[float64](space, "in", n)
	if err := cmp.Or(outErr, inErr); err != nil {
		return err
	}
	rank := world.Rank()
	for i := range n {
		out.Set(i, float64(2*i+rank))
		in.Set(i, -1)
	}

	calls := [2]func() error{
		func() error { return mpi.Send(world, out, 1-rank, 0) },
		func() error { return mpi.Recv(world, in, 1-rank, 0) },
	}
	seconds := make([]float64, trips)
	for trip := range seconds {
		start := time.Now()
		if err := calls[rank](); err != nil {
			return err
		}
		if err := calls[1-rank](); err != nil {
			return err
		}
		seconds[trip] = time.Since(start).Seconds()
	}
	for i := range n {
		if in.At(i) != float64(2*i+1-rank) {
			return fmt.Errorf("element %d is %g", i, in.At(i))
		}
	}
	for trip := 0; rank == 0 && trip < trips; trip++ {
		fmt.Printf("trip %.9f\n", seconds[trip])
	}
	return nil
}
