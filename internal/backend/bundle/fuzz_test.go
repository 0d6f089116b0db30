package bundle

import (
	"archive/zip"
	"bytes"
	"fmt"
	"reflect"
	"testing"
)

// FuzzMembers gets past the archive's checksums, at which nearly all that FuzzRead makes stops.
func FuzzMembers(f *testing.F) {
	sum := hash([]byte("code"))
	f.Add("1\n", fmt.Sprintf(`{"sm_90":{"code":{"a":%q,"b":%[1]q},"variants":{"a":["1/1/10","0/0/00"]}}}`, sum), "code")
	f.Add("1\n", `{"x":{"code":{"a":"../index"},"variants":{"a":null,"b":[]}},"":{}}`, "")
	f.Add("2\n", "null", "")
	f.Fuzz(func(t *testing.T, version, index, code string) {
		var stored bytes.Buffer
		archive := zip.NewWriter(&stored)
		for _, m := range [][2]string{{"version", version}, {"index", index}, {"code/" + sum, code}} {
			w, err := archive.CreateHeader(&zip.FileHeader{Name: m[0]})
			must(t, err)
			_, err = w.Write([]byte(m[1]))
			must(t, err)
		}
		must(t, archive.Close())
		b, err := read(stored.Bytes())
		if err != nil {
			return
		}
		for _, target := range b.targets {
			for _, got := range target.code {
				if string(got) != "code" {
					t.Errorf("accepted %q, which does not match its checksum", got)
				}
			}
		}
		data, err := b.encode()
		must(t, err)
		again, err := read(data)
		must(t, err)
		if !reflect.DeepEqual(again, b) {
			t.Error("the bundle changed when it was stored")
		}
	})
}
