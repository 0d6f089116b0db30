package recipe

import (
	"fmt"
	"regexp"
	"strings"
)

// typeName returns that of the value in an interface.
func typeName(p Part, in *ingredients) string {
	switch p := p.(type) {
	case Choice:
		return typeName(p.Cases[uint32(in.words[p.Word])], in)
	case Box:
		if p.Type != nil {
			return p.Type.String()
		}
		return p.Name
	}
	return "value"
}

// An omitted stands for an argument that is left out, by the name of its type. It prints alike for every verb but typeVerb, %w included.
type omitted struct{ typ string }

// typeVerb is an omitted's own %T, which package fmt would answer without asking it.
const typeVerb = 'Y'

func (o omitted) Error() string { return "<" + o.typ + " left out>" }

func (o omitted) Format(out fmt.State, verb rune) {
	if verb == typeVerb {
		fmt.Fprintf(out, fmt.FormatString(out, 's'), o.typ)
	} else {
		fmt.Fprint(out, o.Error())
	}
}

// namingOmitted returns the format with typeVerb for each %T of an omitted. It has package fmt say which those are: any other argument refuses that verb.
func namingOmitted(format string, args []any) string {
	standIns := make([]any, len(args))
	for i, a := range args {
		if _, isOmitted := a.(omitted); !isOmitted {
			a = 0
		}
		standIns[i] = a
	}
	directive := regexp.MustCompile(`%[-+# 0-9.*\[\]]*.`)
	for _, span := range directive.FindAllStringIndex(format, -1) {
		if verb := span[1] - 1; format[verb] == 'T' {
			tried := format[:verb] + string(typeVerb) + format[verb+1:]
			if !strings.Contains(fmt.Sprintf(tried, standIns...), "%!"+string(typeVerb)) {
				format = tried
			}
		}
	}
	return format
}
