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
	inexact := flag.Bool("inexact", false, "write kernels that fuse and call math, and compare spaces with each other")
	dir := flag.String("o", "", "the `folder` to write the program in")
	flag.Parse()
	if *dir == "" || *n < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := kernelgen.Write(*dir, kernelgen.Kind(*inexact), *seed, *n); err != nil {
		log.Fatal(err)
	}
}
