// Package machtest has the tests that every instruction set of package mach must pass.
package machtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/mach"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// annotation matches what the disassembler adds to a branch, which depends on the kind of its file.
var annotation = regexp.MustCompile(`0x| <.*>|\s*//.*`)

// Binutils are GNU's assembler and disassembler for one processor.
type Binutils struct {
	Prefix   string // of their commands
	Preamble string // of a file for the assembler
	Machine  string // as the disassembler names it
}

// CheckEncodings has the assembler encode the text of each instruction. That must mean to the disassembler what our own encoding does.
// The bytes themselves may differ, since some instructions have several encodings.
func CheckEncodings(t *testing.T, isa mach.ISA, insts []mach.Inst, tools Binutils) {
	if _, err := exec.LookPath(tools.Prefix + "as"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	dir := t.TempDir()
	write := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	run := func(tool string, args ...string) string {
		cmd := exec.Command(tools.Prefix+tool, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%.4000s", tool, err, out)
		}
		return string(out)
	}
	disassemble := func(args ...string) (lines []string) {
		for line := range strings.Lines(run("objdump", append(args, "--no-show-raw-insn", "--disassemble-zeroes")...)) {
			if _, text, ok := strings.Cut(line, ":\t"); ok {
				lines = append(lines, strings.TrimSpace(annotation.ReplaceAllString(text, "")))
			}
		}
		return lines
	}
	var code []byte
	var texts []string
	for i := range insts {
		code, texts = isa.Encode(code, &insts[i], 0), append(texts, strings.Split(isa.Format(&insts[i]), "; ")...)
	}
	write("ours", code)
	write("theirs.s", []byte(tools.Preamble+"\n"+strings.Join(texts, "\n")+"\n"))
	run("as", "-o", "theirs", "theirs.s")
	ours, theirs := disassemble("-D", "-b", "binary", "-m", tools.Machine, "ours"), disassemble("-d", "theirs")
	wrong := 0
	for i := 0; i < min(len(ours), len(theirs)) && wrong < 20; i++ {
		if ours[i] != theirs[i] {
			wrong++
			t.Errorf("%s is encoded as %s, and not as %s", texts[i], ours[i], theirs[i])
		}
	}
	if len(ours) != len(texts) || len(theirs) != len(texts) {
		t.Errorf("%d instructions became %d of ours and %d of the assembler's", len(texts), len(ours), len(theirs))
	}
}
