package ir

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
)

// fill sets v at random. It goes by reflection, so that a field which the coder forgets makes the test fail.
// Numbers and strings are often zero, and lists end at a depth.
func fill(r *rand.Rand, v reflect.Value, depth int) {
	if v.Kind() != reflect.Struct && v.Kind() != reflect.Array && (r.IntN(4) == 0 || depth == 0) {
		return
	}
	switch {
	case v.CanInt():
		v.SetInt(int64(r.Uint64()) >> r.IntN(64))
	case v.CanUint():
		v.SetUint(r.Uint64() >> r.IntN(64))
	case v.CanFloat():
		v.SetFloat(r.NormFloat64())
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("\x00·\xff", r.IntN(100)))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem(), depth)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(r, v.Field(i), depth)
		}
	default:
		if n := 1 + r.IntN(3); v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			depth--
		}
		for i := range v.Len() {
			element := v.Index(i)
			if element.Kind() == reflect.Pointer { // lists have no nils
				element.Set(reflect.New(element.Type().Elem()))
				element = element.Elem()
			}
			fill(r, element, depth)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(100) {
		var p Package
		fill(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&p).Elem(), 5)
		for i, f := range p.Funcs {
			f.Name += fmt.Sprint(".", i)
		}
		im, err := Decode(string(p.Encode()))
		if err != nil {
			t.Fatal(err)
		}
		got := im.Package
		for _, f := range p.Funcs {
			if got.Funcs = append(got.Funcs, im.Func(f.Name)); im.Func(f.Name) != got.Funcs[len(got.Funcs)-1] {
				t.Errorf("seed %d: %q was decoded twice", seed, f.Name)
			}
		}
		if !reflect.DeepEqual(got, p) || im.Func("missing") != nil {
			t.Fatalf("seed %d: decoded %+v, want %+v", seed, got, p)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	data := sample().Encode()
	for i := range data {
		if _, err := Decode(string(data[:i])); err == nil {
			t.Errorf("the first %d bytes were decoded", i)
		}
		data[i] ^= 1
		if _, err := Decode(string(data)); err == nil {
			t.Errorf("a change to byte %d was not noticed", i)
		}
		data[i] ^= 1
	}
}
