package launch

import (
	"github.com/grainhpc/grain/internal/run/fusion"
	"github.com/grainhpc/grain/internal/run/record"
)

// WantsOffer reports whether the batch is recorded, on a machine that can fuse launches.
func (b *Batch) WantsOffer() bool { return b.recorded != nil && fusion.Fuses(b.info) }

// Offer says that the latest launch of the batch calls a body once for each point of a range.
// With an obstacle, it may share a grid with other launches, but its body is not to be fused with theirs.
func (b *Batch) Offer(body *Body, r fusion.Range, obstacle string) {
	b.latest().offer = record.Offer{Range: r, Body: body, Obstacle: obstacle}
}
