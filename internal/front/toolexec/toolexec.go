// Package toolexec stands between the go command and its tools, as its -toolexec program.
//
// It changes only what the compiler leaves, and never the machine code. Each package that has IR gains a file of data
// that puts the IR in the binary. Its object gains a table, by which a launch tells what a func value runs and holds.
// Its archive gains a member with the facts that importers need. The go command caches all that as it would any archive.
package toolexec

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// Main runs a tool for the go command. The arguments are the tool's path and its own.
// An [*exec.ExitError] means that the tool failed and has said why.
func Main(args []string) error {
	if len(args) == 0 {
		return errors.New("no tool to run")
	}
	switch tool := strings.TrimSuffix(filepath.Base(args[0]), ".exe"); {
	case tool == "compile" && slices.Equal(args[1:], []string{"-V=full"}):
		return printVersion(args)
	case tool == "compile":
		return compile(args[0], args[1:])
	case filepath.Base(args[len(args)-1]) == "vet.cfg":
		return vet(args)
	}
	return Become(args, os.Environ())
}

// Refusals is the error of a package that launches what no kernel may contain.
type Refusals []*ir.Refusal

func (r Refusals) Error() string {
	lines := make([]string, len(r))
	for i, refusal := range r {
		lines[i] = refusal.Error()
	}
	return strings.Join(lines, "\n")
}

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// printVersion adds a hash of this program to the compiler's version, which is part of every key in the build cache.
func printVersion(args []string) error {
	cmd := command(args...)
	cmd.Stdout = nil
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	f, err := os.Open(self)
	if err != nil {
		return err
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return err
	}
	// Of a development toolchain's line, the go command keeps only the end of the last word.
	line, separator := strings.TrimSpace(string(out)), " "
	if strings.Contains(line, " buildID=") {
		separator = "+"
	}
	_, err = fmt.Printf("%s%sgrain:%x\n", line, separator, hash.Sum(nil)[:16])
	return err
}
