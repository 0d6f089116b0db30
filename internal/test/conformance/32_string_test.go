package conformance

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/grainhpc/grain"
)

func TestCapturedStrings(t *testing.T) {
	type facts struct {
		Len, Runes, Mode, Copied int
		Last, Least, Picked      byte
		Same, Less, Prefix       bool
	}
	scenario(t, func(x *trial) {
		var name, other string
		names := make([]string, 3)
		out := view(x, "out", make([]facts, points))
		body := func(i int) {
			f := facts{Len: len(name), Same: name == other, Less: name < other, Prefix: name[:min(i, len(name))] == other}
			for rest := name; rest != ""; f.Runes++ {
				_, size := utf8.DecodeRuneInString(rest)
				rest = rest[size:]
			}
			switch name {
			case "":
				f.Mode = 1
			case "add", "sum":
				f.Mode = 2
			default:
				f.Last = name[len(name)-1:][0]
			}
			var buffer [3]byte
			f.Copied = copy(buffer[:], other) + int(buffer[1])
			if least := min(name, other, "b"); len(least) > 0 {
				f.Least = least[0]
			}
			table := [70]string{5: "five", 6: name[len(name)/2:], 7: names[i%3]}
			if picked := table[i]; len(picked) > 1 && names[i%3] != "add" {
				f.Picked = picked[1]
			}
			out.Set(i, f)
		}
		words := []string{"", "add", "sum", "a", "añadir €", "addition", "\xff\x00b"}
		for _, p := range cross(words, words) {
			name, other = p.A, p.B
			copy(names, []string{p.B, p.A, "x"})
			x.For(points, body)
		}
	})
}

func TestPanicWithCapturedString(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		var message string
		body := func(i int) {
			if i == 2 {
				panic(message[i:])
			}
		}
		for k := range 3 {
			message = fmt.Sprintf("a 100%% new text, %d", k)
			want := "panic: " + message[2:]
			err := grain.For(s, grain.Range(0, 5), body)
			message = "changed after the launch"
			equal(t, failure(t, s, err).Reason, want, "the reason")
		}
	})
}
