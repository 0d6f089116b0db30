package npy

import (
	"fmt"
	"regexp"
	"strings"
)

// dictionary returns the text of a header as NumPy spells it, given that of its values.
func dictionary(descr, order, shape string) string {
	return fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, order, shape)
}

// entry matches the next key of a dictionary, and its value. Python 2 put an L after a long integer.
var entry = regexp.MustCompile(`^\s*(?:` +
	`'(descr)'\s*:\s*('[^':}]*'|\[[^:}]*\])|` +
	`'(fortran_order)'\s*:\s*(True|False)|` +
	`'(shape)'\s*:\s*(\(\s*(?:\d+L?\s*,\s*)*(?:\d+L?\s*)?\))` +
	`)\s*(?:,|$)`)

// respell returns a header as [dictionary] gives it. The format allows any order of keys, and any of Python's spaces,
// quotes and last commas. npyio takes NumPy's for granted: on others it panics, or drops a dimension.
func respell(text string) (usual string, ok bool) {
	if !strings.HasSuffix(text, "\n") { // then its length is wrong, and the data start elsewhere
		return "", false
	}
	text, opened := strings.CutPrefix(strings.TrimSpace(strings.ReplaceAll(text, `"`, `'`)), "{")
	text, closed := strings.CutSuffix(text, "}")
	values := map[string]string{}
	for range 3 {
		m := entry.FindStringSubmatch(text)
		if m == nil {
			return "", false
		}
		values[m[1]+m[3]+m[5]], text = m[2]+m[4]+m[6], text[len(m[0]):]
	}
	usual = dictionary(values["descr"], values["fortran_order"], strings.ReplaceAll(values["shape"], "L", ""))
	return usual, opened && closed && len(values) == 3 && strings.TrimSpace(text) == ""
}
