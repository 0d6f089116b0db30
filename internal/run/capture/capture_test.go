package capture

import (
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
)

func TestClassKnowsOnlyWhatIsTrue(t *testing.T) {
	for _, c := range []struct {
		name                    string
		shape, stride           [3]int
		knownExtent, knownSteps [3]int
	}{
		{"large", [3]int{100, 100, 100}, [3]int{10000, 100, 1}, [3]int{}, [3]int{0, 0, 1}},
		{"small", [3]int{4, 3, 2}, [3]int{6, 2, 1}, [3]int{}, [3]int{0, 0, 1}},
		{"matrices in rows", [3]int{100, 3, 2}, [3]int{6, 2, 1}, [3]int{0, 3, 2}, [3]int{6, 2, 1}},
		{"matrices in columns", [3]int{2, 3, 100}, [3]int{1, 2, 6}, [3]int{2, 3, 0}, [3]int{1, 2, 6}},
		{"padded", [3]int{100, 3, 2}, [3]int{12, 4, 1}, [3]int{0, 3, 2}, [3]int{0, 0, 1}},
		{"empty", [3]int{100, 0, 2}, [3]int{2, 2, 1}, [3]int{0, 0, 2}, [3]int{0, 2, 1}},
	} {
		a := strided.Array[byte, [3]int]{Shape: c.shape, Stride: c.stride}
		answer, _ := NewReader(Slots{unsafe.Pointer(&a)}).Ask(Step{Ask: View, Arg: 3})
		for d := range 3 {
			if class := Class(answer); class.Extent(d) != c.knownExtent[d] || class.Stride(d) != c.knownSteps[d] {
				t.Errorf("%s, dimension %d: extent %d and stride %d, want %d and %d",
					c.name, d, class.Extent(d), class.Stride(d), c.knownExtent[d], c.knownSteps[d])
			}
		}
	}
}

func TestStepsReplayOnOtherValues(t *testing.T) {
	type kernel struct {
		mode int16
		p    *[2]int
	}
	r := NewReader(Slots{unsafe.Pointer(&kernel{-2, &[2]int{5, 6}})})
	r.Ask(Step{Ask: Integer, Arg: 2})
	_, pair := r.Ask(Step{Ask: Pointer, At: Loc{Offset: 8}})
	if _, again := r.Ask(Step{Ask: Pointer, At: Loc{Offset: 8}}); again != pair || len(r.Steps) != 2 {
		t.Errorf("a repeated question opened %v after %v, in %d steps", again, pair, len(r.Steps))
	}
	slots := Slots{unsafe.Pointer(&kernel{-2, &[2]int{7, 8}})}
	for i := range r.Steps {
		if got := slots.Answer(&r.Steps[i]); got != r.Answers[i] {
			t.Errorf("step %d: %d, and at first %d", i, got, r.Answers[i])
		}
	}
	if got := Word(slots.Address(pair.Plus(8)), 8); got != 8 {
		t.Errorf("the second launch reads %d, want 8", got)
	}
}

func TestSpans(t *testing.T) {
	data := make([]int32, 10)
	head, tail := data[:4], data[4:]
	slice := Shape{Kind: SliceData, Size: 4}
	if slice.Span(unsafe.Pointer(&head), false).Overlaps(slice.Span(unsafe.Pointer(&tail), false)) {
		t.Error("neighbors overlap")
	}
	if !slice.Span(unsafe.Pointer(&head), true).Overlaps(slice.Span(unsafe.Pointer(&tail), false)) {
		t.Error("a slice that can be resliced does not reach its neighbor")
	}
	column := strided.Array[int32, [1]int]{Data: &data[1], Shape: [1]int{3}, Stride: [1]int{4}}
	if got := (&Shape{Kind: ViewData, Size: 4, Rank: 1}).Span(unsafe.Pointer(&column), false).Bytes; got != 4*9 {
		t.Errorf("elements 1, 5 and 9 span %d bytes", got)
	}
}
