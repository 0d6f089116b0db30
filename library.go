package grain

import (
	"github.com/grainhpc/grain/internal/launch"
	"github.com/grainhpc/grain/internal/strided"
)

// This file gives the libraries of this module what the public API does not show.

func init() {
	launch.StreamsOf = func(space any) (own, root *launch.Stream) {
		s := space.(*Space)
		return s.stream, s.device.root.stream
	}
	strided.NewOnHost = newHostWindow
}
