package npy

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

var savers = map[string]func(string, ...Member) error{"stored": SaveArchive, "compressed": SaveCompressed}

func opened(t *testing.T, path string) *Archive {
	t.Helper()
	a, err := OpenArchive(path)
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

func TestArchiveOnEverySpace(t *testing.T) {
	want := grain.Wrap2(counting(30_000), 100, 300, grain.LayoutLeft)
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		v := must(grain.NewView2[float64](s, "v", 100, 300))
		check(t, grain.Copy(s, v, want))
		for name, save := range savers {
			path := filepath.Join(t.TempDir(), name+".npz")
			check(t, save(path, Named("v", v), Named("row", v.Index(0, 7))))
			a := opened(t, path)
			graintest.Equal(t, must(LoadMember[grain.View2[float64]](s, a, "v")), want)
			row := must(grain.NewView1[float64](s, "row", 300))
			check(t, LoadMemberInto(s, row, a, "row"))
			graintest.Equal(t, row, want.Index(0, 7))
			errorWith(t, LoadMemberInto(s, row, a, "v"), name+".npz: v: the shape is (100, 300), but the view needs (300,)")
			if err := LoadMemberInto(s, row, a, "w"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("got %v for a missing member", err)
			}
		}
	})
}

func TestArchivesOfNumPy(t *testing.T) {
	const members = arrays + `
members = {'\u03c1/x.y': arrays['fortran'], 'particles': arrays['particles'], 'arr_0': a.astype('>f4')}
`
	s, dir := serial(t), t.TempDir()
	testenv.NumPy(t, dir, members+`
import zipfile
np.savez('empty')
for suffix in '', ' zip64':
    np.savez('stored' + suffix, **members)
    np.savez_compressed('compressed' + suffix, **members)
    zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 1  # so that every size, offset and count takes the form of a large one
assert b'PK\x06\x06' in open('stored zip64.npz', 'rb').read()
`)
	if names := opened(t, filepath.Join(dir, "empty.npz")).Names(); len(names) != 0 {
		t.Errorf("an empty archive has %q", names)
	}
	for name, save := range savers {
		for _, suffix := range []string{"", " zip64"} {
			a := opened(t, filepath.Join(dir, name+suffix+".npz"))
			if !slices.Equal(a.Names(), []string{"ρ/x.y", "particles", "arr_0"}) {
				t.Errorf("the names are %q", a.Names())
			}
			fortran, narrow := must(LoadMember[grain.View3[float64]](s, a, "ρ/x.y")), must(LoadMember[grain.View3[float64]](s, a, "arr_0"))
			graintest.Equal(t, fortran, grain.Wrap3(counting(24), 2, 3, 4))
			graintest.Equal(t, narrow, fortran)
			particles := must(LoadMember[grain.View1[particle]](s, a, "particles"))
			check(t, save(filepath.Join(dir, name+" again.npz"), Named("ρ/x.y", fortran), Named("particles", particles), Named("arr_0", narrow)))
		}
	}
	testenv.NumPy(t, dir, members+`
for name, method in ('stored', 0), ('compressed', 8):
    got = np.load(name + ' again.npz')
    assert got.files == list(members) and all(m.compress_type == method for m in got.zip.infolist())
    assert all(np.array_equal(got[key], want) for key, want in members.items())
`)
}

func TestArchivePast4GiB(t *testing.T) {
	if os.Getenv("GRAIN_TEST_LARGE") == "" {
		t.Skip("it needs 13 GiB; set GRAIN_TEST_LARGE")
	}
	const n = 1<<29 + 1
	s, dir := serial(t), t.TempDir()
	large := make([]float64, n)
	large[n-1] = 7
	for name, save := range savers {
		path := filepath.Join(dir, name+".npz")
		check(t, save(path, Named("large", grain.Wrap1(large)), Named("after", grain.Wrap1(counting(3)))))
		a := opened(t, path)
		graintest.Equal(t, must(LoadMember[grain.View1[float64]](s, a, "after")), grain.Wrap1(counting(3)))
		if got := must(LoadMember[grain.View1[float64]](s, a, "large")); !slices.Equal(must(got.Data()), large) {
			t.Errorf("%s: the large array differs", name)
		}
		runtime.GC()
	}
	testenv.NumPy(t, dir, `
for name in 'stored.npz', 'compressed.npz':
    got = np.load(name)
    assert got['large'][2**29] == 7 and got['after'].tolist() == [0, 1, 2]
`)
}

func TestDamagedArchives(t *testing.T) {
	s, path, want := serial(t), filepath.Join(t.TempDir(), "a.npz"), grain.Wrap1(counting(6))
	load := func(data []byte) (v grain.View1[float64], err error) {
		check(t, os.WriteFile(path, data, 0o600))
		a, err := OpenArchive(path)
		if err != nil {
			return v, err
		}
		defer a.Close()
		return LoadMember[grain.View1[float64]](s, a, "x")
	}
	for _, save := range savers {
		check(t, save(path, Named("x", want)))
		whole := must(os.ReadFile(path))
		for n := range whole {
			_, err := load(whole[:n])
			errorWith(t, err, "cut short")
			damaged := slices.Clone(whole)
			damaged[n] ^= 2
			if got, err := load(damaged); err == nil {
				graintest.Equal(t, got, want)
			}
		}
	}
	_, err := load(encoded(want))
	errorWith(t, err, "use Load")

	// The header and the archive agree on a size that is not there.
	var before, after runtime.MemStats
	member := file("'<f8'", "(1000000000,)")
	var deflated bytes.Buffer
	w := must(flate.NewWriter(&deflated, 1))
	must(w.Write(member))
	check(t, w.Close())
	runtime.ReadMemStats(&before)
	for method, data := range map[uint16][]byte{zip.Store: member, zip.Deflate: deflated.Bytes()} {
		var b bytes.Buffer
		archive := zip.NewWriter(&b)
		h := &zip.FileHeader{Name: "x.npy", Method: method, CompressedSize64: uint64(len(data)), UncompressedSize64: 8e9 + uint64(len(member)-48)}
		must(must(archive.CreateRaw(h)).Write(data))
		check(t, archive.Close())
		_, err := load(b.Bytes())
		errorWith(t, err, "cut short")
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestSaveArchiveLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	check(t, os.WriteFile(path, []byte("old"), 0o600))
	freed, good := grain.Wrap1(counting(3)), grain.Wrap1(counting(3))
	freed.Free()
	errorWith(t, SaveArchive(path, Named("x", good), Named("y", freed)), "a.npz: y: ")
	errorWith(t, SaveArchive(path, Named("x", good), Named("x", good)), `two members are named "x"`)
	errorWith(t, SaveArchive(path, Member{}), "is empty")
	if got := must(os.ReadFile(path)); string(got) != "old" || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Errorf("the file holds %q, or is not alone", got)
	}
}
