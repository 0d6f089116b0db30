package toolexec

import (
	"errors"
	"regexp"
	"strings"
)

// An entry says what the runtime does not know of a symbol. Package abi has the same type, made of pointers.
type entry struct {
	symbol symbolRef
	object *symbolRef // the type of a function's closure objects
	note   string     // the name of a dictionary or a local type, or a mark that a function's own code has
}

var (
	// closureName matches the names of the functions that take a closure object.
	closureName = regexp.MustCompile(`(-fm|-range\d+|\.(func|gowrap|deferwrap)?\d+)$`)
	// localTypeName matches those of the descriptors of types that are declared in functions.
	localTypeName = regexp.MustCompile(`^type:[^.*[].*·\d+$`)
)

const closureTypePrefix = "type:noalg.struct { F uintptr;"

// entries returns the table of an object, given the mark of each of its source files.
func (o *object) entries(marks map[int]string) (table []entry) {
	seen := make(map[[2]symbolRef]bool)
	for s := range o.first(externalBlock) {
		switch name := o.name(s); {
		case o.isFunc(s):
			for _, made := range o.closuresMade(s) {
				if !seen[made] {
					seen[made], table = true, append(table, entry{symbol: made[0], object: &made[1]})
				}
			}
			if len(marks) == 0 || !closureName.MatchString(name) {
				continue
			}
			for _, file := range o.ownFiles(s) {
				if marks[file] != "" {
					table = append(table, entry{symbol: o.refTo(s), note: marks[file]})
				}
			}
		case strings.HasPrefix(name, "type:"):
			if strings.Contains(name, "·") && localTypeName.MatchString(name) {
				table = append(table, entry{symbol: o.refTo(s), note: strings.TrimPrefix(name, "type:")})
			}
		case strings.Contains(name, "..dict.") && !strings.HasPrefix(name, "go:"):
			table = append(table, entry{symbol: o.refTo(s), note: name})
		}
	}
	return table
}

// closuresMade returns the function and the type of each closure object that f puts on the heap, as all that a launch
// sees are. The code passes the type to the allocator, and the first thing that it stores there is the function's address.
func (o *object) closuresMade(f symbol) (made [][2]symbolRef) {
	var allocated *symbolRef
	for _, r := range o.relocs(f) {
		switch target, ok := o.resolve(r.Target); {
		case !ok || r.Size == 0:
		case o.hasPrefix(target, closureTypePrefix):
			allocated = &r.Target
		case allocated != nil && o.isFunc(target) && closureName.MatchString(o.name(target)):
			made, allocated = append(made, [2]symbolRef{r.Target, *allocated}), nil
		}
	}
	return made
}

// setTable makes a table the contents of the variable that stands for it. It is a pointer to the end of the entries,
// the entries, and their notes, each ended by a zero. The linker keeps no symbol for the table's sake.
func (o *object) setTable(table []entry, wordSize int) error {
	self := o.first(definedBlock)
	for !strings.HasSuffix(o.name(self), "."+tableVariable) {
		if self++; self == o.first(externalBlock) {
			return errors.New("the compiler left out " + tableVariable)
		}
	}
	var relocs []reloc
	point := func(word int, kind uint16, target symbolRef, addend int) {
		relocs = append(relocs, reloc{int32(word * wordSize), uint8(wordSize), kind, int64(addend), target})
	}
	data := make([]byte, (1+3*len(table))*wordSize)
	point(0, address, o.refTo(self), len(data))
	for i, e := range table {
		if point(1+3*i, weakAddress, e.symbol, 0); e.object != nil {
			point(2+3*i, weakAddress, *e.object, 0)
		} else {
			point(3+3*i, address, o.refTo(self), len(data))
			data = append(append(data, e.note...), 0)
		}
	}
	return o.redefine(self, append(data, 0), relocs) // even the end of an empty table is inside the variable
}
