// Cmd writes a program that compares random kernels with plain Go. See package kernelgen.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/grainhpc/grain/internal/test/kernelgen"
)

func main() {
	seed := flag.Uint64("seed", 1, "the seed of the first kernel; the others follow it")
	n := flag.Int("n", 100, "the number of kernels")
	dir := flag.String("o", "", "the `folder` to write the program in")
	flag.Parse()
	if *dir == "" || *n < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := kernelgen.Write(*dir, *seed, *n); err != nil {
		log.Fatal(err)
	}
}
