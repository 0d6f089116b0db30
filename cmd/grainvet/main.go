// Grainvet is a tool for go vet that reports the kernels which "go tool grain build" would refuse:
//
//	go get -tool github.com/grainhpc/grain/cmd/grainvet
//	go vet -vettool=$(go tool -n grainvet) ./...
//
// It needs no build by "go tool grain". Package [github.com/grainhpc/grain/vet] has the analyzer.
package main

import (
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/grainhpc/grain/vet"
)

func main() { unitchecker.Main(vet.Analyzer) }
