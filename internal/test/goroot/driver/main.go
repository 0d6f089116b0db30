// Driver runs the main function of one program as a kernel of one point. Package goroot copies it beside a file that lists the programs.
//
// Usage:
//
//	driver SPACE PROGRAM ERRORFILE
//
// It writes the launch's error, or nothing, to ERRORFILE, which therefore does not exist if the program
// has ended the process.
package main

import (
	"errors"
	"log"
	"os"
	"strings"

	"github.com/grainhpc/grain"
)

type program struct{ init, main func() }

// The other file sets these.
var (
	programs = map[string]program{}
	opened   string // a mark in the output, which keeps what opening a space prints apart from what the program prints
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: driver SPACE PROGRAM ERRORFILE")
	}
	space, err := grain.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if strings.Contains(space.Name(), "uncompiled") {
		log.Fatalf("%s would run the program as plain Go", space.Name())
	}
	p, ok := programs[os.Args[2]]
	if !ok {
		log.Fatalf("there is no program %s", os.Args[2])
	}

	os.Stderr.WriteString(opened)
	p.init()
	body := p.main
	var text string
	if err := errors.Join(grain.For(space, grain.Range(0, 1), func(int) { body() }), space.Close()); err != nil {
		text = err.Error()
	}
	if err := os.WriteFile(os.Args[3], []byte(text), 0o666); err != nil {
		log.Fatal(err)
	}
}
