package grain

import "github.com/grainhpc/grain/internal/kernel/strided"

// Discard says that the elements of v are no longer needed, in order with the other work on s. They are undefined until they are
// written again, as those of a view made with [NoInit] are, and the space check reports a kernel that reads one before that.
//
// It is how a [Recording] learns that a view is only a temporary. On a GPU, what fused launches pass to each other through
// such a view is then never stored. Elsewhere Discard does no work.
func Discard[V View[T], T any](s *Space, v V) error { return s.discard(v.window()) }

func (s *Space) discard(w strided.Window) error {
	if err := s.admit(w); err != nil || w.Bytes() == 0 {
		return err
	}
	if err := w.Block.Check(s.device.arena); err != nil {
		return err
	}
	if s.info().Target.Strict {
		return s.unwrite(w)
	}
	if err := s.begin(); err != nil {
		return err
	}
	defer s.stream.End()
	if recorder := s.launcher().Recorder(); recorder != nil {
		recorder.Discard(w)
	}
	return nil
}

// unwrite makes a strict space forget that w was written, by copying to each element one that never was.
func (s *Space) unwrite(w strided.Window) error {
	blank, release, err := s.temporary("grain.Discard", (*uint64)(nil), w.Size/8+1)
	if err != nil {
		return err
	}
	defer release()
	return copyKernel(s, w, strided.Window{Data: blank.Data, Block: blank.Block, Size: w.Size, Rank: w.Rank, Shape: w.Shape})
}
