package plan

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/run/capture"
)

// maxOperations is the size past which a kernel is refused.
const maxOperations = 100_000

// A Plan is a specialised kernel. It serves every launch that gives the same answers to the specialiser.
type Plan struct {
	kernel       *kir.Kernel
	inputs       []capture.Input
	owners       []capture.Loc // of the blocks that checks name
	reservations []capture.Loc
	prints       []specialize.Print
	messages     []specialize.Source
	*analysis.Accesses

	regions        []int  // the inputs that are regions of their own, in order
	roles          []role // of each input
	indirect       bool   // some regions are reached through others
	indirectViews  bool
	writesCaptures bool

	// generating is held while a variant is made, so that it is made once. It is taken before mu.
	generating sync.Mutex

	// mu is held only briefly, since launches hold their streams while they wait for it.
	// Variants and general change under both locks, and can be read under either.
	mu                           sync.Mutex
	results                      analysis.Results // storage for either program
	profiler                     *analysis.Profiler
	profilerInputs, proverInputs programInputs
	profiles                     recent[analysis.Profile]
	prover                       *analysis.Prover
	variants                     []*Variant
	general                      *Variant // by which a bundle knows the plan
	chosen                       recent[*Variant]
}

// WritesCaptures reports whether the kernel writes Go memory, which a device must copy back.
func (p *Plan) WritesCaptures() bool { return p.writesCaptures }

// Prints returns the kernel's calls of print and println, by the numbers that its log gives them.
func (p *Plan) Prints() []specialize.Print { return p.prints }

// A role is what a kernel does with an input.
type role struct {
	access analysis.Access
	inline bool // it is a region that travels among the arguments
}

func newPlan(r *specialize.Result, opts options) (*Plan, error) {
	k, err := pass.Plan(r.Kernel, &pass.Context{Target: opts.Target, Launch: r, Serial: opts.serial})
	if err != nil {
		return nil, err
	}
	p := &Plan{kernel: k, inputs: r.Inputs, reservations: r.Reservations, prints: r.Prints, messages: r.Messages, Accesses: analysis.FindAccesses(k), roles: make([]role, len(r.Inputs))}
	operations := 0
	var site *kir.Site
	k.Body.Values(func(v *kir.Value) {
		if operations++; v.Op == kir.Param {
			if in := p.inputs[v.Input()]; in.Kind == capture.Owner {
				p.owners = append(p.owners, in.At)
			}
		} else if v.Op == kir.Inline {
			p.roles[v.Input()].inline = true
		}
		if site == nil && v.Site != nil && len(specialize.Refuse(v.Site.Frame, "", "").Chain) > 0 {
			site = v.Site
		}
	})
	for _, i := range slices.Sorted(maps.Keys(p.Inputs)) {
		in := p.inputs[i]
		p.roles[i].access = p.Inputs[i]
		if in.Indirect {
			p.indirect, p.indirectViews = true, p.indirectViews || in.Kind == capture.ViewData
		} else {
			p.regions = append(p.regions, i)
		}
		p.writesCaptures = p.writesCaptures || in.Kind == capture.SliceData && p.Inputs[i]&analysis.Written != 0
	}
	return p, p.admit(operations, site, opts.Target.MaxLocalBytes)
}

// admit refuses what only the whole kernel shows. The site is some place in the user's code.
func (p *Plan) admit(operations int, site *kir.Site, maxLocalBytes int) (err error) {
	refuse := func(at *kir.Site, what, advice string) {
		if at == nil {
			at = new(kir.Site)
		}
		if err == nil {
			err = specialize.Refuse(at.Frame, what, advice)
		}
	}
	p.kernel.Body.Walk(func(s *kir.Value) {
		if slices.ContainsFunc(p.Writes[s], func(i int) bool { return p.inputs[i].Kind.ReadOnly() }) {
			refuse(s.Site, specialize.AssignsCapture, specialize.AssignsCaptureAdvice)
		}
	})
	for _, s := range p.Foreign {
		if s.Op == kir.Store {
			refuse(s.Site, "a store of a pointer, slice, view, func, interface or string outside its own variables", "store an index")
		} else {
			refuse(s.Site, "a func, interface, string or unsafe.Pointer read from a captured slice or array that is long, nested or written",
				"keep at most 64 of them in a slice of their own")
		}
	}
	if operations > maxOperations {
		refuse(site, fmt.Sprintf("%d operations once its calls are inlined, past the limit of %d", operations, maxOperations),
			"call large functions from a loop, or split the kernel")
	}
	if p.LocalBytes > maxLocalBytes {
		refuse(site, fmt.Sprintf("%d bytes of local arrays, past the limit of %d", p.LocalBytes, maxLocalBytes), "keep them in a view or in scratch")
	}
	return err
}

// profile sets the profile of b, whose plan is p.
func (p *Plan) profile(b *Binding, rank int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.profiler == nil {
		p.profiler = analysis.NewProfiler(p.kernel)
		p.profilerInputs = p.inputsOf(&p.profiler.Program)
	}
	b.key = append(p.profilerInputs.read(b, backend.Grid{Groups: 1 << 62, Threads: 1}), int64(rank))
	if known := p.profiles.get(b.key); known != nil {
		b.profile = *known
		return
	}
	p.results = p.profiler.Run(b.key, p.results)
	b.profile = p.profiler.Profile(p.results, rank)
	p.profiles.put(b.key, b.profile)
}
