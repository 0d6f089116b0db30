package mpi_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
)

// Each rank adds its block of the terms. The result is the same for any number of ranks.
func ExampleReduce() {
	err := mpi.Run(func(world *mpi.Comm) error {
		space, err := grain.Open("threads")
		if err != nil {
			return err
		}
		defer space.Close()
		terms := []float64{1e100, 0.5, -1e100, 0.25}
		own := grain.Range(mpi.Block(len(terms), world.Size(), world.Rank()))
		sum, err := mpi.Reduce(world, space, own, grain.ExactSum[float64](), func(i int) float64 { return terms[i] })
		if err == nil && world.Rank() == 0 {
			fmt.Println(sum)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 0.75
}

// Each rank sends to the next round a ring. The receiver learns the length from the message.
func ExampleComm_Probe() {
	err := mpi.Run(func(world *mpi.Comm) error {
		sending, err := mpi.Isend(world, grain.Wrap1([]int{2, 3, 5}), (world.Rank()+1)%world.Size(), 0)
		if err != nil {
			return err
		}
		m, err := world.Probe(mpi.Any, mpi.Any)
		if err != nil {
			return err
		}
		got := make([]int, m.Shape[0])
		if err := mpi.Recv(world, grain.Wrap1(got), m.From, m.Tag); err != nil {
			return err
		}
		fmt.Println(got)
		return sending.Wait()
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [2 3 5]
}

// A ring of four cells, with one more on each side. A rank that is alone is its own neighbour.
func ExampleExchange() {
	err := mpi.Run(func(world *mpi.Comm) error {
		cart, err := mpi.NewCart(world, mpi.Grid[[1]int]{Cells: [1]int{4}, Periodic: []bool{true}, Halo: 1})
		if err != nil {
			return err
		}
		u := make([]int, cart.Shape()[0])
		lo, hi := cart.Owned()
		for i := lo[0]; i < hi[0]; i++ {
			u[i] = 10 + i + cart.Origin()[0]
		}
		err = mpi.Exchange(cart, grain.Wrap1(u))
		fmt.Println(u)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [13 10 11 12 13 10]
}
