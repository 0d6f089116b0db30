package main

import (
	"image/png"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/grainhpc/grain"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPicture(t *testing.T) {
	space, err := grain.Open("serial")
	check(t, err)
	defer space.Close()
	file := filepath.Join(t.TempDir(), "hydro.png")
	check(t, run(io.Discard, space, 24, file))
	f, err := os.Open(file)
	check(t, err)
	defer f.Close()
	picture, err := png.Decode(f)
	check(t, err)
	last := picture.Bounds().Dx() - 1
	_, dense, _, _ := picture.At(0, last).RGBA()
	_, thin, _, _ := picture.At(last, 0).RGBA()
	if dense < 0xf000 || thin > 0x4000 {
		t.Errorf("the corners have %#x and %#x of green, want the origin white and the far one dark", dense, thin)
	}
}
