package check

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// The terms that machine.Products lists.
const (
	identity = iota
	termA
	termB
	ab
	ba
	_
	_
	abThenB
	aThenBB
	baThenA
	bThenAA
	eb
	_
	be
)

// laws has the message for each law of a reducer that the checker tests, with a verb for each term that it shows.
// A mirrored law is the one before it with the operands swapped, and is not reported if that one is.
var laws = [...]struct {
	format   string
	terms    []int
	mirrored bool
}{
	{"its join is not associative: for a = %s and b = %s, join(join(a, b), b) = %s but join(a, join(b, b)) = %s", []int{termA, termB, abThenB, aThenBB}, false},
	{"its join is not associative: for a = %s and b = %s, join(join(a, b), b) = %s but join(a, join(b, b)) = %s", []int{termB, termA, baThenA, bThenAA}, true},
	{"its join is not commutative: for a = %s and b = %s, join(a, b) = %s but join(b, a) = %s", []int{termA, termB, ab, ba}, false},
	{"%s is not an identity: join(%[1]s, %s) = %s", []int{identity, termB, eb}, false},
	{"%s is not an identity: join(%s, %[1]s) = %[3]s", []int{identity, termB, be}, true},
}

func (r *report) brokenLaws() (broken []string) {
	for i, law := range laws {
		if r.laws>>i&1 == 0 || law.mirrored && r.laws>>(i-1)&1 != 0 {
			continue
		}
		var terms []any
		for _, t := range law.terms {
			terms = append(terms, r.term(t))
		}
		broken = append(broken, fmt.Sprintf(law.format, terms...))
	}
	return broken
}

// term prints the first scalars of a term.
func (r *report) term(n int) string {
	const most = 12
	var scalars []string
	for offset, t := range r.layout[:r.size] {
		if t != kir.Void {
			scalars = append(scalars, fmt.Sprint(t.Go(capture.Word(unsafe.Pointer(&r.terms[n*r.size+offset]), t.Size()))))
		}
	}
	switch {
	case len(scalars) == 1:
		return scalars[0]
	case len(scalars) > most:
		scalars = append(scalars[:most], "…")
	}
	return "{" + strings.Join(scalars, " ") + "}"
}
