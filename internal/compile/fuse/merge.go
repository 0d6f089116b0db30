package fuse

import "github.com/grainhpc/grain/internal/compile/kir"

// Merge returns a kernel whose groups are those of some independent launches, one after another.
// The threads of those launches never meet, and use no memory on chip.
func Merge(launches []*Kernel, relocate Relocation) *Kernel {
	l, k := newLinker(relocate), new(Kernel)
	for _, launch := range launches {
		k.Threads = max(k.Threads, launch.Threads)
	}
	k.Func = l.write(&kir.Func{MaxThreads: k.Threads}, func(w *writer) {
		for _, launch := range launches {
			w.part(launch, k.Groups)
			k.Groups += launch.Groups
		}
	})
	k.Inputs = l.inputs
	return k
}

// part emits the code of a launch whose groups come after some others.
func (w *writer) part(launch *Kernel, first int) {
	body := w.write(launch.Body, func(w *writer) {
		w.copying(launch, asItIs)
		w.Splice(launch.Body.Body)
	})
	builtin := func(p kir.Place) *kir.Value { return w.Pure(kir.Builtin, kir.I64, p) }
	groups, threads := w.size(launch.Groups), w.size(launch.Threads)
	group, rank := w.sub(builtin(kir.Group), w.size(first)), builtin(kir.Rank)
	places := map[kir.Place]*kir.Value{
		kir.Group: w.Op(kir.Within, group, w.Int(0), groups), kir.Groups: groups,
		kir.Rank: w.Op(kir.Within, rank, w.Int(0), threads), kir.Size: threads,
	}
	call := w.calling(body, launch.Func.Size())
	w.copying(launch, func(v *kir.Value) (*kir.Value, bool) {
		if v.Op == kir.Builtin {
			return places[v.Place()], true
		}
		return call(v)
	})
	w.when(w.and(w.between(group, w.Int(0), groups), w.Op(kir.Lt, rank, threads)), func() { w.Inline(launch.Func, nil) })
}
