package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// publishedStep is the last of miniMD's runs.
const publishedStep = 100

// A printout is a line of another program's output. Its values are text, since their digits give their precision.
type printout struct {
	source      string
	cells, step int // no cells stands for any number
	t, u, p, e  string
}

// printouts are from bench/log.6Oct16.lj.fixed.icc.1 of LAMMPS, and tests/reference_output of miniMD.
// LAMMPS draws other velocities, so only its first step applies.
var printouts = []printout{
	{"LAMMPS", 0, 0, "1.4400000", "-6.7733681", "", ""},
	{"LAMMPS", 20, 0, "", "", "-5.0197073", "-4.6134356"},
	{"miniMD", 10, 0, "", "", "-5.019973", ""},
	{"miniMD", 16, 0, "", "", "-5.019743", ""},
	{"miniMD", 20, 0, "", "", "-5.019707", ""},
	{"miniMD", 30, 0, "", "", "-5.019681", ""},
	{"miniMD", 40, 0, "", "", "-5.019674", ""},
	{"miniMD", 60, 0, "", "", "-5.019671", ""},
	{"miniMD", 10, publishedStep, "0.7208599", "-5.701261", "0.5236926", ""},
	{"miniMD", 16, publishedStep, "0.7664122", "-5.772278", "0.09799079", ""},
	{"miniMD", 20, publishedStep, "0.7522746", "-5.750134", "0.2187181", ""},
	{"miniMD", 30, publishedStep, "0.7295161", "-5.716058", "0.4437285", ""},
	{"miniMD", 40, publishedStep, "0.7017854", "-5.671670", "0.7172867", ""},
	{"miniMD", 60, publishedStep, "0.7310629", "-5.712170", "1.204577", ""},
}

// verify compares a run with each printout that applies to it, and says which those were.
func verify(out io.Writer, cells int, history []measurement) error {
	var checked []string
	var errs []error
	for _, p := range printouts {
		for _, m := range history {
			if m.step == p.step && (p.cells == 0 || p.cells == cells) {
				names, err := p.compare(m)
				checked = append(checked, fmt.Sprintf("%s at step %d (%s)", strings.Join(names, ", "), p.step, p.source))
				errs = append(errs, err)
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "verification: passed for %s\n", strings.Join(checked, "; "))
	return err
}

// compare returns the names of the values that p has. It allows one unit in the last digit of each.
func (p printout) compare(m measurement) (names []string, err error) {
	for _, v := range []struct {
		name, text string
		got        float64
	}{{"T", p.t, m.temperature}, {"U", p.u, m.potential}, {"P", p.p, m.pressure}, {"E", p.e, m.energy()}} {
		if v.text == "" {
			continue
		}
		names = append(names, v.name)
		_, decimals, _ := strings.Cut(v.text, ".")
		if want, bad := strconv.ParseFloat(v.text, 64); bad != nil || !(math.Abs(v.got-want) <= math.Pow10(-len(decimals))) {
			err = errors.Join(err, fmt.Errorf("%s at step %d is %.9f, but %s has %s", v.name, p.step, v.got, p.source, v.text))
		}
	}
	return names, err
}
