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
	//go:embed prelude/openmp.h
	openMPPrelude string
)

// A dialect is what differs between the two kinds of C that kernels are printed in.
type dialect struct {
	preludes []string
	entry    func(p *printer, b *strings.Builder, k *kir.Func)
	places   map[kir.Place]string
	abandon  string // what a thread does before a failure makes it return, if others may wait for it at a barrier
}

var dialects = map[target.Language]*dialect{
	target.StrictC: {
		preludes: []string{commonPrelude, backend.StrictHeader},
		entry:    strictEntry,
		places:   map[kir.Place]string{kir.Group: "group", kir.Groups: "groups"},
	},
	target.OpenMP: {
		preludes: []string{"#pragma omp begin declare target", commonPrelude, openMPPrelude},
		entry:    openMPEntry,
		places:   map[kir.Place]string{kir.Group: "group", kir.Groups: "groups", kir.Rank: "rank", kir.Size: "size", kir.Shared: "shared"},
		abandon:  "abandon(team)",
	},
}
