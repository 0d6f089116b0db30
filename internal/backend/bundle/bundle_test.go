package bundle

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

func read(data []byte) (*Bundle, error) { return Read(bytes.NewReader(data), int64(len(data))) }

// sample has what testdata/version1.grain has.
func sample() *Bundle {
	b := new(Bundle)
	b.Add("x86-64-v3", "general", []byte("slow"))
	b.Add("x86-64-v3", "proved", []byte("fast"))
	b.AddVariants("x86-64-v3", "general", "1/1/10", "0/0/00", "1/1/10")
	b.Add("sm_90", "general", []byte("cubin"))
	return b
}

func fixture(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/version1.grain")
	must(t, err)
	return data
}

// Python's zipfile wrote the fixture, from the description of the format. It must stay readable.
func TestVersion1(t *testing.T) {
	b, err := read(fixture(t))
	must(t, err)
	if got := b.Targets(); !slices.Equal(got, []string{"sm_90", "x86-64-v3"}) {
		t.Errorf("the targets are %q", got)
	}
	for _, c := range []struct{ target, source, want string }{
		{"x86-64-v3", "general", "slow"}, {"x86-64-v3", "proved", "fast"}, {"sm_90", "general", "cubin"},
		{"sm_90", "proved", ""}, {"sm_80", "general", ""},
	} {
		if got := b.Code(c.target, c.source); string(got) != c.want {
			t.Errorf("the code of %q for %s is %q, want %q", c.source, c.target, got, c.want)
		}
	}
	if got := b.Variants("x86-64-v3", "general"); !slices.Equal(got, []string{"0/0/00", "1/1/10"}) {
		t.Errorf("the variants are %q", got)
	}
}

func TestTrial(t *testing.T) {
	if CurrentTrial() != nil {
		t.Skip("this test is being baked")
	}
	trial := &Trial{t.TempDir(), []string{"sm_90", "x86-64-v3"}}
	for _, setting := range trial.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	if got := CurrentTrial(); !reflect.DeepEqual(got, trial) {
		t.Fatalf("the current trial is %v, want %v", got, trial)
	}
	more, want := new(Bundle), sample()
	for _, b := range []*Bundle{more, want} {
		b.Add("x86-64-v3", "disjoint", []byte("slow"))
		b.AddVariants("x86-64-v3", "general", "0/0/10", "0/0/00")
	}
	must(t, trial.Add(sample()))
	must(t, trial.Add(more))
	must(t, os.WriteFile(filepath.Join(trial.Dir, "cut.grain.1.tmp"), []byte("PK"), 0o600))
	got, err := trial.Collect()
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Error("the collected bundle is not the union of the parts")
	}
	if kernels, pieces := got.Count("x86-64-v3"); kernels != 1 || pieces != 3 {
		t.Errorf("it has %d kernels in %d pieces, want 1 in 3", kernels, pieces)
	}
}

// Damage to any byte is an error, unless it is to a field that nothing depends on.
func TestDamage(t *testing.T) {
	data, err := sample().encode()
	must(t, err)
	for i := range data {
		if _, err := read(data[:i]); err == nil {
			t.Errorf("the first %d bytes of %d are accepted", i, len(data))
		}
		changed := slices.Clone(data)
		changed[i] ^= 0x10
		if b, err := read(changed); err == nil && !reflect.DeepEqual(b, sample()) {
			t.Errorf("a change to byte %d gives another bundle", i)
		}
	}
	_, err = read(data[:len(data)/2])
	refused(t, err, "truncated")
}

func TestRefusals(t *testing.T) {
	index := `{"armv8": {"code": {"` + hash("source") + `": "` + hash("code") + `"}}}`
	for want, members := range map[string][]string{
		"it has no version":           {"index", "{}"},
		"its format is version 2":     {"version", "2\n"},
		`"index" is missing`:          {"version", "1\n"},
		"its index":                   {"version", "1\n", "index", "[1]"},
		hash("code") + `" is missing`: {"version", "1\n", "index", index},
		"does not match its checksum": {"version", "1\n", "index", index, "code/" + hash("code"), "other"},
	} {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for member := range slices.Chunk(members, 2) {
			w, err := archive.Create(member[0])
			must(t, err)
			_, err = w.Write([]byte(member[1]))
			must(t, err)
		}
		must(t, archive.Close())
		_, err := read(data.Bytes())
		refused(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	_, err := Read(strings.NewReader(""), maxBytes+1)
	refused(t, err, "limit of 1024 MiB")

	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range []string{"version", "index"} {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: maxBytes/2 + 1})
		must(t, err)
	}
	must(t, archive.Close())
	_, err = read(data.Bytes())
	refused(t, err, "limit of 1024 MiB")
}

// Whatever is accepted can be stored and read again.
func FuzzRead(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := read(data)
		if err != nil {
			return
		}
		data, err = b.encode()
		must(t, err)
		again, err := read(data)
		must(t, err)
		if !reflect.DeepEqual(again, b) {
			t.Error("the bundle changed when it was stored")
		}
	})
}
