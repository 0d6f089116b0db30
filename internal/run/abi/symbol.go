package abi

import (
	"go/token"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	_ "unsafe" // for linkname

	"github.com/grainhpc/grain/internal/ir"
)

// The runtime promises these two to profilers.

//go:linkname frameSymbolName runtime/pprof.runtime_FrameSymbolName
func frameSymbolName(*runtime.Frame) string

//go:linkname frameStartLine runtime/pprof.runtime_FrameStartLine
func frameStartLine(*runtime.Frame) int

// A function is what the runtime knows of one.
type function struct {
	symbol
	entry uintptr
	file  string // of its first instruction, which a line directive may have made another than the func keyword's
	line  int    // of the func keyword
}

// functionAt describes the function that starts at entry.
func functionAt(entry uintptr) function {
	// The first instructions may be those of an inlined callee, which the runtime would name instead.
	for pc := entry; ; pc++ {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
		if frame.Entry != entry {
			return function{symbol: symbol{name: "?"}, entry: entry}
		}
		if frame.Func != nil {
			return function{parseSymbol(frameSymbolName(&frame)), entry, frame.File, frameStartLine(&frame)}
		}
	}
}

// Position returns the name, within its package, of the function whose code starts at entry, and where its func keyword is.
func Position(entry uintptr) (name, file string, line int) {
	f := functionAt(entry)
	return f.name, f.file, f.line
}

// A symbol is the linker's name for a function or a dictionary, taken apart.
type symbol struct {
	whole      string
	path, name string     // "example.com/m" and "(*T).M-fm"
	typeArgs   [][]string // the lists in brackets, which name is without
}

func parseSymbol(whole string) symbol {
	s := symbol{whole: whole}
	var outline []byte
	depth, start := 0, 0
	for i := 0; i < len(whole); i++ {
		inList := start > 0
		switch c := whole[i]; {
		case c == '"': // the tag of a field
			tag, _ := strconv.QuotedPrefix(whole[i:])
			i += max(len(tag)-1, 0)
		case c == '[' && !inList:
			s.typeArgs, start = append(s.typeArgs, nil), i+1
		case !inList:
			outline = append(outline, c)
		case (c == ',' || c == ';' || c == ']') && depth == 0:
			list := &s.typeArgs[len(s.typeArgs)-1]
			if *list, start = append(*list, whole[start:i]), i+1; c == ']' {
				start = 0
			}
		case c == '[' || c == '(' || c == '{':
			depth++
		case c == ']' || c == ')' || c == '}':
			depth--
		}
	}
	s.path, s.name = splitPath(string(outline))
	return s
}

// splitPath cuts the package from the start of a name. What follows may hold another path, so the binary's own come first.
func splitPath(qualified string) (path, name string) {
	for _, p := range paths() {
		if rest, ok := strings.CutPrefix(qualified, prefix(p)+"."); ok && len(p) > len(path) {
			path, name = p, rest
		}
	}
	if path != "" {
		return path, name
	}
	head := qualified[:strings.IndexAny(qualified+"(", "({")]
	slash := strings.LastIndexByte(head, '/') + 1
	if dot := strings.IndexByte(head[slash:], '.'); dot >= 0 {
		return Unescape(qualified[:slash+dot]), qualified[slash+dot+1:]
	}
	return "", qualified
}

// prefix returns an import path as it is in symbols. Of the characters that they escape, a path can hold only the dot.
func prefix(path string) string {
	last := strings.LastIndexByte(path, '/') + 1
	return path[:last] + strings.ReplaceAll(path[last:], ".", "%2e")
}

// Unescape returns a qualified name as it is in the IR, given it as it is in symbols.
func Unescape(name string) string { return strings.ReplaceAll(name, "%2e", ".") }

// method returns the selector of the method that s is, or wraps. Its name is the receiver, the method's package
// if that is not exported and not the receiver's, and the method's own name.
func (s symbol) method() string {
	before, name := ir.SplitName(strings.TrimSuffix(s.name, "-fm"))
	if end := strings.LastIndexAny(before, "})"); end >= 0 {
		before = before[end:]
	}
	pkg := s.path
	if _, other, ok := strings.Cut(before, "."); ok {
		pkg = Unescape(other)
	}
	return ir.Selector(pkg, name, token.IsExported(name))
}

// receiver returns the name of the receiver's type, if s is a method that is not generic.
func (s symbol) receiver() string {
	pkg, name := ir.SplitName(s.method())
	t := strings.TrimSuffix(s.whole, "."+name)
	if pkg != "" && pkg != s.path {
		t = strings.TrimSuffix(t, "."+prefix(pkg))
	}
	t = strings.TrimPrefix(strings.TrimPrefix(t, "go:"), "builtin.")
	if before, elem, ok := strings.Cut(t, "(*"); ok && strings.HasSuffix(t, ")") { // any other type ends in a name or a bracket
		return "*" + before + strings.TrimSuffix(elem, ")")
	}
	return t
}

// ShapePrefix starts the name of a shape, which is the type that stands for a type argument in the code
// that several instances share. The name of its underlying type follows.
const ShapePrefix = "go.shape."

// hashedShape matches what the compiler puts for the name of a shape that is longer than 500 bytes.
var hashedShape = regexp.MustCompile(regexp.QuoteMeta(ShapePrefix) + `[0-9a-f]{64}\b`)

// shapes returns the n type arguments of the shared code that s is a closure in, or nil if its name does not give them.
// Those of the functions that have inlined that code come before them.
func (s symbol) shapes(n int) []string {
	args := slices.Concat(s.typeArgs...)
	if len(args) < n {
		return nil
	}
	args = args[len(args)-n:]
	for i, arg := range args {
		if !strings.Contains(arg, ShapePrefix) {
			return nil
		}
		args[i] = hashedShape.ReplaceAllString(arg, ShapePrefix+Unknown)
	}
	return args
}

const dictionaryPrefix = ".dict."

func isDictionary(name string) bool { return strings.Contains(name, "."+dictionaryPrefix) }

// declaration returns the name in the IR of the function, method or type that s belongs to, if it is a dictionary.
func (s symbol) declaration() (name string, ok bool) {
	name, ok = strings.CutPrefix(s.name, dictionaryPrefix)
	return strings.NewReplacer("(*", "", ")", "").Replace(name), ok
}
