package launch

import (
	"slices"
	"sync"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/bundle"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A baker records the kernels of a trial run for one target.
type baker struct {
	trial  *bundle.Trial
	target string

	variants sync.Map // the set of *variant that have been recorded
	sources  sync.Map // the set of sources that have been compiled
}

// Bake makes s, and the streams that are forked from it, record each launch in trial, as planned by each of the devices.
// They all compile for target, and run nothing.
func (s *Stream) Bake(trial *bundle.Trial, target string, devices []backend.Device) error {
	shared := newDevice(devices[0])
	shared.baker = &baker{trial: trial, target: target}
	for _, d := range devices {
		sizes := []backend.Device{d}
		if !d.Info().Host {
			// A device's plan depends on whether the launch fills it. Every launch is small for the first of these,
			// and all but the smallest are large for the second, whatever the sizes of the trial and of the real device.
			// It also depends on a kernel's registers, which only the real device can count. The first assumes the most.
			sizes = []backend.Device{withUnits(d, 1<<20, true), withUnits(d, 1, false)}
		}
		for _, d := range sizes {
			if err := s.addShadow(memory.NewArena(d), shared); err != nil {
				return err
			}
		}
	}
	if !devices[0].Info().Host {
		return nil
	}
	// A host with one thread has other code for a kernel whose points may depend on each other.
	one := withUnits(devices[0], 1, false)
	serial := newDevice(one)
	serial.baker = shared.baker
	return s.addShadow(memory.NewArena(one), serial)
}

// A scaled is a dry device with another number of multiprocessors.
type scaled struct {
	backend.Device
	info          backend.Info
	registerBound bool
}

func withUnits(d backend.Device, units int, registerBound bool) *scaled {
	info := *d.Info()
	info.Units, info.Concurrency = units, info.Concurrency/info.Units*units
	return &scaled{d, info, registerBound}
}

func (d *scaled) Info() *backend.Info { return &d.info }

// asPlanned returns code as a plan on d is to see it. The devices of one target share their code.
func asPlanned(d backend.Device, code backend.Kernel) backend.Kernel {
	if d, ok := d.(*scaled); ok {
		return scaledKernel{code, d}
	}
	return code
}

type scaledKernel struct {
	backend.Kernel
	device *scaled
}

// Resident, where registers bound it, leaves a multiprocessor nearly empty, and holds twice the threads in groups of half the size.
// A launch that may choose smaller teams then does, and so compiles them too.
func (k scaledKernel) Resident(threads, shared int) (int, error) {
	if k.device.registerBound {
		return 128 * 128 / (threads * threads), nil
	}
	return k.device.info.MostResident(threads, shared), nil
}

// bake compiles v, a variant of the stream's bound kernel, and those that serve the launches that v does not.
func (b *baker) bake(s *Stream, p *plan, v *variant) error {
	if _, done := b.variants.Load(v); done {
		return nil
	}
	family, err := p.family(s, v.facts)
	if err != nil {
		return err
	}
	var part bundle.Bundle
	for _, member := range family {
		if _, done := b.sources.Load(member.Text); !done {
			if _, err := s.arena.Device.Compile(member.Text); err != nil {
				return err
			}
			b.sources.Store(member.Text, nil)
		}
		part.AddVariants(b.target, family[0].Text, member.facts.String())
	}
	if err := b.trial.Record(&part); err != nil {
		return err
	}
	b.variants.Store(v, nil)
	return nil
}

// family returns the variants to bake for a launch of which seen holds. The first is the general one.
func (p *plan) family(s *Stream, seen facts) ([]*variant, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	general := p.nothingKnown()
	wanted := []facts{general, {proved: general.proved, fit: general.fit, disjoint: !p.indirect}}
	canStream := seen.disjoint && s.info.Host && slices.ContainsFunc(s.regions, func(r region) bool { return r.streams(0) })
	for _, fit := range [][]bool{seen.fit, general.fit} { // larger sizes keep the proofs, but outgrow 32 bits
		f := seen
		f.fit, f.streaming = fit, false
		wanted = append(wanted, f)
		if canStream {
			f.streaming = true
			wanted = append(wanted, f)
		}
	}
	var family []*variant
	for _, f := range wanted {
		if slices.ContainsFunc(family, func(v *variant) bool { return v.facts.String() == f.String() }) {
			continue
		}
		v, err := p.generate(s, f, 0, nil)
		if err != nil {
			return nil, err
		}
		family = append(family, v)
	}
	return family, nil
}
