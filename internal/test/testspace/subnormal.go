package testspace

import (
	"math"
	"reflect"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/sealed"
)

// MayFlush reports whether some values hold a number that is subnormal in a size for which s cannot be made to keep those.
// The least normal number counts too, since any fraction of it is one.
func MayFlush(s *grain.Space, values ...any) bool {
	own, _ := sealed.Open(s).Streams()
	t := &own.Info.Target
	return !t.Has(target.Subnormals32|target.Subnormals64) && slices.ContainsFunc(values, func(x any) bool { return flushes(t, reflect.ValueOf(x)) })
}

func flushes(t *target.Target, v reflect.Value) bool {
	tiny := func(x float64) bool {
		x = math.Abs(x)
		return 0x1p-149 <= x && x <= 0x1p-126 && !t.Has(target.Subnormals32) || 0 < x && x <= 0x1p-1022 && !t.Has(target.Subnormals64)
	}
	found := false
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return tiny(v.Float())
	case reflect.Complex64, reflect.Complex128:
		return tiny(real(v.Complex())) || tiny(imag(v.Complex()))
	case reflect.Struct:
		for i := range v.NumField() {
			found = found || flushes(t, v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			found = found || flushes(t, v.Index(i))
		}
	}
	return found
}
