package launch

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// nothingKnown returns the facts of the plan's general variant, which serves every launch.
func (p *plan) nothingKnown() facts {
	return facts{proved: make([]bool, len(p.prover.Checks)), fit: make([]bool, len(p.prover.Wide))}
}

// String returns f as a bundle stores it: digits for the checks, for the wide values, and for the rest.
func (f facts) String() string {
	var groups []string
	for _, group := range [][]bool{f.proved, f.fit, {f.disjoint, f.aligned, f.streaming}} {
		digits := make([]byte, len(group))
		for i, held := range group {
			digits[i] = '0' + byte(bit(held))
		}
		groups = append(groups, string(digits))
	}
	return strings.Join(groups, "/")
}

// parseFacts is the inverse of String, for facts with as many checks and wide values as like.
func parseFacts(text string, like facts) (f facts, ok bool) {
	checks, wide := len(like.proved), len(like.fit)
	var held []bool
	for _, digit := range strings.ReplaceAll(text, "/", "") {
		held = append(held, digit == '1')
	}
	if len(held) != checks+wide+3 {
		return f, false
	}
	rest := held[checks+wide:]
	f = facts{held[:checks], held[checks : checks+wide], rest[0], rest[1], rest[2]}
	return f, f.String() == text
}

// merit orders facts by how fast a variant that assumes them runs.
func (f facts) merit() []int64 {
	count := func(held []bool) (n int64) {
		for _, b := range held {
			n += bit(b)
		}
		return n
	}
	return []int64{count(f.proved), bit(f.disjoint), bit(f.aligned), bit(f.streaming), count(f.fit)}
}

// baked returns the best variant in the bundle for a launch of which now holds, on a device that has no compiler.
//
// The bundle's facts only say where to look. The source is generated from them again, and finds the code.
func (p *plan) baked(s *Stream, label string, now facts) (*variant, error) {
	if p.general == nil {
		var err error
		if p.general, err = p.generate(s, p.nothingKnown(), 0, nil); err != nil {
			return nil, err
		}
	}
	var allowed []facts
	for _, text := range s.info.Baked.Variants(p.general.Text) {
		f, ok := parseFacts(text, now)
		if ok && now.imply(&f) && (now.streaming || !f.streaming) {
			allowed = append(allowed, f)
		}
	}
	slices.SortStableFunc(allowed, func(a, b facts) int { return slices.Compare(b.merit(), a.merit()) })
	var missing error
	for _, f := range append(allowed, p.general.facts) {
		i := slices.IndexFunc(p.variants, func(v *variant) bool { return v.facts.String() == f.String() })
		if i >= 0 {
			return p.variants[i], nil
		}
		v, err := p.generate(s, f, 0, &label)
		if err != nil {
			return nil, err
		}
		if _, missing = s.info.Baked.Code(v.Text); missing == nil {
			p.variants = append(p.variants, v)
			return v, nil
		}
	}
	return nil, fmt.Errorf("grain: %s: %w; bake again, with a trial run that launches it", launched(label), missing)
}

// launched describes the kernel that this goroutine is launching.
func launched(label string) string {
	what := "a kernel"
	if label != "" {
		what = fmt.Sprintf("kernel %q", label)
	}
	stack := make([]uintptr, 64)
	if file, line := panicSite(stack[:runtime.Callers(0, stack)]); file != "" {
		what += fmt.Sprintf(" launched at %s:%d", file, line)
	}
	return what
}
