package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// tolerance is the relative error that NPB allows in a real number.
const tolerance = 1e-8

// A result is a computed value beside the published one.
type result struct {
	name, got, want string
	agrees          bool
}

func approximately(name string, got, want float64) result {
	return result{name, fmt.Sprintf("%.12e", got), fmt.Sprintf("%.12e", want), math.Abs(got-want) <= tolerance*math.Abs(want)}
}

func exactly[T comparable](name string, got, want T) result {
	return result{name, fmt.Sprint(got), fmt.Sprint(want), got == want}
}

// report prints the results, and fails unless they all agree.
func report(out io.Writer, results []result) error {
	var wrong []string
	for _, r := range results {
		fmt.Fprintf(out, "%s: %s\n", r.name, r.got)
		if !r.agrees {
			wrong = append(wrong, fmt.Sprintf("%s: got %s, want %s", r.name, r.got, r.want))
		}
	}
	if wrong != nil {
		return fmt.Errorf("the results are not the published ones:\n\t%s", strings.Join(wrong, "\n\t"))
	}
	_, err := fmt.Fprintln(out, "verification: passed")
	return err
}
