package main

import (
	"bytes"
	"os"
	"testing"
)

func TestFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil || len(files) == 0 {
		t.Fatalf("generated %d files: %v", len(files), err)
	}
	for name, want := range files {
		if got, err := os.ReadFile("../../" + name); !bytes.Equal(got, want) {
			t.Errorf("%s is stale, so run go generate in package container (reading it: %v)", name, err)
		}
	}
}
