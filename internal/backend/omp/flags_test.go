package omp

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestFindCUDA(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("offloading needs Linux")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	toolkit := func() string {
		root, err := filepath.EvalSymlinks(t.TempDir())
		must(err)
		must(os.MkdirAll(filepath.Join(root, "nvvm", "libdevice"), 0o777))
		must(os.Mkdir(filepath.Join(root, "bin"), 0o777))
		must(os.WriteFile(filepath.Join(root, "bin", "ptxas"), nil, 0o777))
		return root
	}
	a, b, c, empty, links := toolkit(), toolkit(), toolkit(), t.TempDir(), t.TempDir()
	must(os.Symlink(filepath.Join(c, "bin", "ptxas"), filepath.Join(links, "ptxas")))
	for _, test := range []struct{ home, path, programs, want string }{
		{a, b, links, a},
		{"", b, links, b},
		{empty, "", links, c},
		{"", "", empty, ""},
	} {
		t.Setenv("CUDA_HOME", test.home)
		t.Setenv("CUDA_PATH", test.path)
		t.Setenv("PATH", test.programs)
		if got := findCUDA(); got != test.want {
			t.Errorf("got %q for %+v", got, test)
		}
	}
}
