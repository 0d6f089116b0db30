package mtx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// parseCount parses a whole number from lo to hi.
func parseCount(what, word string, lo, hi int) (int, error) {
	n, err := strconv.Atoi(word)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%s, %.40q, is not a whole number", what, word)
	}
	if err != nil || n < lo || n > hi {
		return 0, fmt.Errorf("%s, %.40s, is not between %d and %d", what, word, lo, hi)
	}
	return n, nil
}

// parseValue parses the valueWords[f] words of one value.
func parseValue(f field, words []string) (complex128, error) {
	switch f {
	case patternField:
		return 1, nil
	case integerField:
		// Beyond 2⁵³, a float64 would hold another integer.
		n, err := parseCount("the integer", words[0], -1<<53, 1<<53)
		return complex(float64(n), 0), err
	}
	var parts [2]float64
	for i, word := range words {
		var err error
		if parts[i], err = parseReal(word); err != nil {
			return 0, err
		}
	}
	return complex(parts[0], parts[1]), nil
}

var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

func parseReal(word string) (float64, error) {
	x, err := strconv.ParseFloat(fortranExponent.Replace(word), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the value %.40s is too large for a float64", word)
	case err != nil || strings.ContainsAny(word, "xX_"): // Go's own spellings are no part of the format
		return 0, fmt.Errorf("the value %.40q is not a number such as -1.5 or 2e-3", word)
	}
	return x, nil
}

// convert drops the imaginary part if T is real.
func convert[T Value](z complex128) (v T) {
	switch p := any(&v).(type) {
	case *float64:
		*p = real(z)
	case *complex128:
		*p = z
	}
	return v
}
