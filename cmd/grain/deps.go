package main

// A user's programs need these modules. Importing them here makes `go get -tool` put them in go.sum,
// so that it is the only command that a module needs.
import (
	_ "github.com/ebitengine/purego"
	_ "golang.org/x/sys/cpu"
)
