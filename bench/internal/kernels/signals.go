package kernels

import (
	"math"
	"math/cmplx"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These process signals and images.

func init() {
	register("butterfly", butterfly)
	register("convolve", convolve)
	register("sad", sad)
	register("mriq", mriq)
}

// butterfly is one pass of Stockham's Fourier transform, which joins transforms of length span in pairs.
func butterfly(b *harness.Bench) result {
	half, span := harness.Size(b, 1<<21, 1<<24, 1<<8), harness.Size(b, 1024, 1024, 16)
	in0 := func(i int) complex128 { return complex(harness.Uniform(1, i), harness.Uniform(2, i)) }
	twiddle0 := func(k int) complex128 { return cmplx.Rect(1, -math.Pi*float64(k)/float64(span)) }
	in, twiddle, out := tabulate1(b, "in", 2*half, in0), tabulate1(b, "twiddle", span, twiddle0), zeros1[complex128](b, "out", 2*half)

	t := b.Time(func() error {
		return grain.For(b.Space, grain.Range(0, half), func(i int) {
			k := i & (span - 1)
			even, odd := in.At(i), in.At(i+half)*twiddle.At(k)
			out.Set(2*i-k, even+odd)
			out.Set(2*i-k+span, even-odd)
		})
	})

	joined := harness.Must(out.Mirror())
	mixture := func(c complex128) float64 { return real(c) + 2*imag(c) }
	return result{t, 64 * half, "GB/s", verify(2*half, func(p int) (got, want float64) {
		i := p/(2*span)*span + p%span
		return mixture(joined.At(p)), mixture(in0(i) + in0(i+half)*twiddle0(p%(2*span)))
	})}
}

// convolve applies a 5 × 5 filter to an image.
func convolve(b *harness.Bench) result {
	const width = 5
	n := harness.Size(b, 1500, 8000, 23)
	image, image0 := random2[float32](b, "image", n+width-1, n+width-1, 0, 1)
	filter, filter0 := random2[float32](b, "filter", width, width, -1, 1)
	filtered := zeros2[float32](b, "filtered", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, filtered.Range(), func(i, j int) {
			var sum float32
			for di := range width {
				for dj := range width {
					sum += filter.At(di, dj) * image.At(i+di, j+dj)
				}
			}
			filtered.Set(i, j, sum)
		})
	})

	out := harness.Must(filtered.Mirror())
	return result{t, 8 * n * n, "GB/s", verify(n*n, func(p int) (got, want float32) {
		for d := range width * width {
			want += filter0(d/width, d%width) * image0(p/n+d/width, p%n+d%width)
		}
		return out.At(p/n, p%n), want
	})}
}

// sad compares each block of a video frame with the last frame at every shift in a window, as motion estimation does.
func sad(b *harness.Bench) result {
	const block = 8
	n, window := harness.Size(b, 48, 192, 3), harness.Size(b, 17, 17, 5) // blocks and shifts along a side
	frame, frame0 := random2[uint8](b, "frame", n*block, n*block, 0, 256)
	last, last0 := random2[uint8](b, "last", n*block+window, n*block+window, 0, 256)
	cost := zeros3[uint16](b, "cost", n, n, window*window)

	t := b.Time(func() error {
		return grain.For3(b.Space, cost.Range(), func(bi, bj, shift int) {
			i, j, di, dj := bi*block, bj*block, shift/window, shift%window
			sum := 0
			for y := range block {
				for x := range block {
					d := int(frame.At(i+y, j+x)) - int(last.At(i+di+y, j+dj+x))
					sum += max(d, -d)
				}
			}
			cost.Set(bi, bj, shift, uint16(sum))
		})
	})

	out, shifts := harness.Must(cost.Mirror()), window*window
	return result{t, cost.Len() * block * block, "Gpair/s", verify(cost.Len(), func(p int) (got, want uint16) {
		bi, bj, shift := p/shifts/n, p/shifts%n, p%shifts
		for pixel := range block * block {
			i, j := bi*block+pixel/block, bj*block+pixel%block
			now, then := frame0(i, j), last0(i+shift/window, j+shift%window)
			want += uint16(max(now, then) - min(now, then))
		}
		return out.At(bi, bj, shift), want
	})}
}

// mriq sums a wave for each sample of a magnetic-resonance scan, at each voxel.
func mriq(b *harness.Bench) result {
	voxels, samples := harness.Size(b, 4096, 1<<18, 101), harness.Size(b, 512, 1024, 19)
	place, place0 := random2[float32](b, "place", voxels, 3, -0.5, 0.5)
	wave, wave0 := random2[float32](b, "wave", samples, 3, -4, 4)
	power, power0 := random1[float32](b, "power", samples, 0, 1)
	re, im := zeros1[float32](b, "re", voxels), zeros1[float32](b, "im", voxels)

	t := b.Time(func() error {
		return grain.For(b.Space, re.Range(), func(i int) {
			x, y, z := place.At(i, 0), place.At(i, 1), place.At(i, 2)
			var cosines, sines float32
			for k := range samples {
				phase := 2 * math.Pi * (wave.At(k, 0)*x + wave.At(k, 1)*y + wave.At(k, 2)*z)
				cosines += power.At(k) * float32(math.Cos(float64(phase)))
				sines += power.At(k) * float32(math.Sin(float64(phase)))
			}
			re.Set(i, cosines)
			im.Set(i, sines)
		})
	})

	res, ims := harness.Must(re.Mirror()), harness.Must(im.Mirror())
	return result{t, voxels * samples, "Gpair/s", verify(voxels, func(i int) (got, want float32) {
		x, y, z, sum := place0(i, 0), place0(i, 1), place0(i, 2), 0.0
		for k := range samples {
			sin, cos := math.Sincos(2 * math.Pi * float64(wave0(k, 0)*x+wave0(k, 1)*y+wave0(k, 2)*z))
			sum += float64(power0(k)) * (cos + 2*sin)
		}
		return res.At(i) + 2*ims.At(i), float32(sum)
	})}
}
