package emit

import (
	_ "embed"
	"strings"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/target"
)

var (
	//go:embed prelude/common.h
	commonPrelude string
	//go:embed prelude/gnu.h
	gnuPrelude string
	//go:embed prelude/vector.h
	vectorPrelude string
	//go:embed prelude/long.h
	longPrelude string
	//go:embed prelude/cuda.cuh
	cudaPrelude string
	//go:embed prelude/openmp.h
	openMPPrelude string
)

// A dialect is what differs among the languages that kernels are printed in.
// The rest of the differences are in the preludes, which define the same names.
type dialect struct {
	preludes []string
	entry    func(p *printer, b *strings.Builder, k *kir.Func)
	places   map[kir.Place]string
	table    string // the storage class of constant data
	abandon  string // what a thread does before a failure makes it return, if others may wait for it at a barrier

	// queued says that a launch may start after one that it depends on has failed, and must then do nothing.
	queued bool
}

var dialects = map[target.Language]*dialect{
	target.C: {
		preludes: []string{commonPrelude, gnuPrelude},
		entry:    hostEntry,
		places:   map[kir.Place]string{kir.Group: "group", kir.Groups: "groups"},
		table:    "static const",
	},
	target.StrictC: {
		preludes: []string{commonPrelude, gnuPrelude, backend.StrictHeader},
		entry:    hostEntry,
		places:   map[kir.Place]string{kir.Group: "group", kir.Groups: "groups"},
		table:    "static const",
		queued:   true,
	},
	target.CUDA: {
		preludes: []string{commonPrelude, cudaPrelude},
		entry:    cudaEntry,
		places: map[kir.Place]string{
			kir.Group: "(u64)blockIdx.x", kir.Groups: "(u64)gridDim.x", kir.Rank: "(u64)threadIdx.x", kir.Size: "(u64)blockDim.x",
			kir.Shared: "shared",
		},
		table:  "static __device__ const",
		queued: true,
	},
	target.OpenMP: {
		preludes: []string{"#pragma omp begin declare target", commonPrelude, gnuPrelude, openMPPrelude},
		entry:    openMPEntry,
		places:   map[kir.Place]string{kir.Group: "group", kir.Groups: "groups", kir.Rank: "rank", kir.Size: "size", kir.Shared: "shared"},
		table:    "static const",
		abandon:  "abandon(team)",
		queued:   true,
	},
}
