package sysinfo

import (
	"maps"
	"testing"
	"testing/fstest"
)

func system(files map[string]string) procFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return procFS{fsys}
}

func TestMemory(t *testing.T) {
	for _, c := range []struct {
		name  string
		files map[string]string
		want  int
	}{
		{"no group", nil, 1000 << 10},
		{"no limit", map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, 1000 << 10},
		{"a parent's limit", map[string]string{
			"proc/self/cgroup":                      "0::/job/step\n",
			"sys/fs/cgroup/job/step/memory.max":     "9000\n",
			"sys/fs/cgroup/job/step/memory.current": "100\n",
			"sys/fs/cgroup/job/memory.max":          "5000\n",
			"sys/fs/cgroup/job/memory.current":      "3000\n",
			"sys/fs/cgroup/job/memory.stat":         "anon 1\ninactive_file 200\nactive_file 30\n",
		}, 2230},
		{"version 1, in a container", map[string]string{
			"proc/self/cgroup":                           "5:cpu:/\n4:memory:/docker/abc\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "8000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 50\n",
		}, 7050},
	} {
		files := map[string]string{"proc/meminfo": "MemTotal: 4000 kB\nMemAvailable:  1000 kB\n", "proc/self/status": "RssAnon:\t7 kB\n"}
		maps.Copy(files, c.files)
		if available, resident := system(files).memory(); available != c.want || resident != 7<<10 {
			t.Errorf("%s: %d available and %d resident, want %d and %d", c.name, available, resident, c.want, 7<<10)
		}
	}
}

func TestDescribe(t *testing.T) {
	describe := func(mhz, flags string) (c CPU) {
		system(map[string]string{
			"proc/cpuinfo": "model name\t: Fast One\ncpu MHz\t: " + mhz + "\nflags\t: " + flags + "\n\nmodel name\t: Second\n",
			"sys/devices/system/cpu/cpu0/cache/index0/size": "48K\n",
			"sys/devices/system/cpu/cpu0/cache/index3/size": "32768K\n",
		}).describe(&c)
		return c
	}
	c := describe("2000", "sse avx2")
	if c.Model != "Fast One" || c.CacheBytes != 32<<20 {
		t.Errorf("got %+v", c)
	}
	if c != describe("3100", "sse avx2") || c.Identity == describe("2000", "sse").Identity {
		t.Error("the identity must follow the instruction set, and not the clock")
	}
}
