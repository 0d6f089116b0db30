package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	var out strings.Builder
	err := compare(&out, options{space: "serial", n: 1000, launches: 1, rounds: 1})
	if want := regexp.MustCompile(`^(\w+  float64 \S+ ns  float32 \S+ ns  \d+\.\d\dx\n){4}$`); err != nil || !want.MatchString(out.String()) {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
