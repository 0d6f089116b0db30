package emit

import (
	_ "embed"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kir"
)

var (
	//go:embed prelude/common.h
	commonPrelude string
	//go:embed prelude/host.h
	hostPrelude string
	//go:embed prelude/vector.h
	vectorPrelude string
	//go:embed prelude/cuda.cuh
	cudaPrelude string
)

// A dialect is what differs among the languages that kernels are printed in.
// The rest of the differences are in the preludes, which define the same names.
type dialect struct {
	prelude string
	places  map[kir.Place]string
	table   string // the storage class of constant data
	library string // the name of a floating-point function, from its own and its type's

	// direct says that the arguments are the entry's own parameters. Otherwise the entry unpacks a struct of them.
	direct bool
	// queued says that a launch may start after an earlier one has failed, and must then do nothing.
	queued bool
}

var dialects = map[backend.Dialect]*dialect{
	backend.C: {
		prelude: hostPrelude,
		places:  map[kir.Place]string{kir.Group: "group", kir.Groups: "groups"},
		table:   "static const",
		library: "%s_%s",
	},
	backend.CUDA: {
		prelude: cudaPrelude,
		places: map[kir.Place]string{
			kir.Group: "(u64)blockIdx.x", kir.Groups: "(u64)gridDim.x", kir.Rank: "(u64)threadIdx.x", kir.Size: "(u64)blockDim.x",
			kir.Shared: "shared",
		},
		table:   "static __device__ const",
		library: "%[1]s", // overloaded
		direct:  true,
		queued:  true,
	},
}
