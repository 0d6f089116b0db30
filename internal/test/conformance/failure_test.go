package conformance

import (
	"errors"
	"runtime"
	"strings"

	"github.com/grainhpc/grain"
)

// A place is a line of the source.
type place struct {
	File string
	Line int
}

// here returns the place of its call.
func here() place {
	_, file, line, _ := runtime.Caller(1)
	return place{file, line}
}

// panicOf calls f in plain Go. It returns what f panics with, if it does, and the suite's innermost line at the time.
func panicOf(f func()) (value any, at place) {
	defer func() {
		if value = recover(); value == nil {
			return
		}
		for skip := 1; ; skip++ {
			if _, file, line, ok := runtime.Caller(skip); !ok || strings.Contains(file, "/conformance/") {
				at = place{file, line}
				return
			}
		}
	}()
	f()
	return nil, place{}
}

// failure returns the KernelError of a launch that returned err, and checks that s is usable afterwards.
func failure(t reporter, s *grain.Space, err error) *grain.KernelError {
	t.Helper()
	var e *grain.KernelError
	if err = wait(s, err); !errors.As(err, &e) {
		t.Fatalf("got error %v, want a *grain.KernelError", err)
	}
	usable(t, s)
	return e
}

// refused checks that err mentions each of the words, and that s is usable afterwards.
func refused(t reporter, s *grain.Space, err error, words ...string) {
	t.Helper()
	mentions(t, err, words...)
	usable(t, s)
}

func mentions(t reporter, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that mentions %q", words)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error does not mention %q: %v", word, err)
		}
	}
}

func usable(t reporter, s *grain.Space) {
	t.Helper()
	sum, err := grain.Reduce(s, grain.Range(0, 10_000), grain.Sum[int](), func(i int) int { return i })
	if err != nil || sum != 49_995_000 {
		t.Fatalf("after an error, the next reduction gives %d, %v", sum, err)
	}
}
