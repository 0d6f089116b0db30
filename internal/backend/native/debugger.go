package native

import (
	"debug/elf"
	"runtime"
	"sync"
	"unsafe"
)

// This file is the "JIT compilation interface" of GDB's manual, which LLDB reads too. A debugger finds two symbols by their names.
// One is a list of object files in memory. The other is a function that is called after each change to that, and where it keeps a breakpoint.

// A codeEntry is an element of that list.
type codeEntry struct {
	next, previous *codeEntry
	object         *byte
	size           uint64
}

type descriptor struct {
	version, action uint32
	changed, first  *codeEntry
}

const (
	registered = 1 + iota
	unregistered
)

//go:linkname debugged __jit_debug_descriptor
var debugged = descriptor{version: 1}

//go:linkname notifyDebugger __jit_debug_register_code
//go:noinline
func notifyDebugger() {}

var debugging sync.Mutex // guards debugged

// tellDebugger gives the name of some code to any debugger, even one that is attached later. It returns nil for no name.
func tellDebugger(at uintptr, size int, name string) *codeEntry {
	if name == "" {
		return nil
	}
	object := objectFile(at, size, name)
	debugging.Lock()
	defer debugging.Unlock()
	e := &codeEntry{next: debugged.first, object: &object[0], size: uint64(len(object))}
	if e.next != nil {
		e.next.previous = e
	}
	debugged.action, debugged.changed, debugged.first = registered, e, e
	notifyDebugger()
	return e
}

// withdraw takes e, unless it is nil, out of the list.
func (e *codeEntry) withdraw() {
	if e == nil {
		return
	}
	debugging.Lock()
	defer debugging.Unlock()
	if e.next != nil {
		e.next.previous = e.previous
	}
	if e.previous != nil {
		e.previous.next = e.next
	} else {
		debugged.first = e.next
	}
	debugged.action, debugged.changed = unregistered, e
	notifyDebugger()
}

// objectFile returns an ELF file with one function, whose code is not in the file but at an address.
func objectFile(at uintptr, size int, name string) []byte {
	const text, symbols, names, sections = 1, 2, 3, 4
	const sectionNames = "\x00.text\x00.symtab\x00.strtab\x00"
	var f struct {
		header   elf.Header64
		sections [sections]elf.Section64
		symbols  [2]elf.Sym64
	}
	strings := sectionNames + name + "\x00"
	machine := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH]
	f.header = elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT), Ehsize: uint16(unsafe.Sizeof(f.header)),
		Shoff: uint64(unsafe.Offsetof(f.sections)), Shentsize: uint16(unsafe.Sizeof(f.sections[0])), Shnum: sections, Shstrndx: names,
	}
	copy(f.header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	f.sections[text] = elf.Section64{
		Name: 1, Type: uint32(elf.SHT_NOBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: uint64(at), Size: uint64(size),
	}
	f.sections[symbols] = elf.Section64{
		Name: 7, Type: uint32(elf.SHT_SYMTAB), Off: uint64(unsafe.Offsetof(f.symbols)), Size: uint64(unsafe.Sizeof(f.symbols)),
		Link: names, Info: 1, Entsize: elf.Sym64Size,
	}
	f.sections[names] = elf.Section64{Name: 15, Type: uint32(elf.SHT_STRTAB), Off: uint64(unsafe.Sizeof(f)), Size: uint64(len(strings))}
	f.symbols[1] = elf.Sym64{Name: uint32(len(sectionNames)), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: text, Size: uint64(size)}
	return append(append([]byte(nil), unsafe.Slice((*byte)(unsafe.Pointer(&f)), unsafe.Sizeof(f))...), strings...)
}
