package sysinfo

import (
	"bufio"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A procFS is the root of a Linux system's files.
type procFS struct{ fs.FS }

func (p procFS) describe(c *CPU) {
	if f, err := p.Open("proc/cpuinfo"); err == nil {
		defer f.Close()
		// Only the first processor is read: the rest are slow to list on a large machine.
		for lines := bufio.NewScanner(f); lines.Scan() && lines.Text() != ""; {
			key, value, _ := strings.Cut(lines.Text(), ":")
			switch strings.TrimSpace(key) {
			case "model name":
				c.Model = strings.TrimSpace(value)
			case "vendor_id", "cpu family", "model", "flags", "Features", "CPU implementer", "CPU variant", "CPU part":
				c.Identity += value + "\n"
			}
		}
	}
	sizes, _ := fs.Glob(p, "sys/devices/system/cpu/cpu0/cache/index*/size")
	largest := 0
	for _, name := range sizes {
		kib, _ := strconv.Atoi(strings.TrimSuffix(p.text(name), "K"))
		largest = max(largest, kib<<10)
	}
	if largest > 0 {
		c.CacheBytes = largest
	}
}

// cgroupFiles names a memory controller's files, and the prefix of the statistics that include its children.
type cgroupFiles struct{ root, limit, usage, prefix string }

var (
	cgroup1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	cgroup2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

func (p procFS) memory() (available, resident int) {
	available = unlimited
	if kib, ok := field(p.text("proc/meminfo"), "MemAvailable:"); ok {
		available = kib << 10
	}
	for line := range strings.SplitSeq(p.text("proc/self/cgroup"), "\n") {
		switch f := strings.SplitN(line, ":", 3); {
		case len(f) < 3:
		case f[1] == "":
			available = min(available, p.cgroupRoom(cgroup2, f[2]))
		case slices.Contains(strings.Split(f[1], ","), "memory"):
			available = min(available, p.cgroupRoom(cgroup1, f[2]))
		}
	}
	status := p.text("proc/self/status")
	kib, ok := field(status, "RssAnon:")
	if !ok {
		kib, _ = field(status, "VmRSS:")
	}
	return available, kib << 10
}

// cgroupRoom returns what the tightest limit of a group and its ancestors leaves. Cached files give way.
func (p procFS) cgroupRoom(c cgroupFiles, group string) int {
	room := unlimited
	for group = path.Join("/", group); ; group = path.Dir(group) {
		dir := path.Join(c.root, group) + "/"
		if limit, err := strconv.Atoi(p.text(dir + c.limit)); err == nil && limit < unlimited {
			usage, _ := strconv.Atoi(p.text(dir + c.usage))
			stat := p.text(dir + "memory.stat")
			active, _ := field(stat, c.prefix+"active_file")
			inactive, _ := field(stat, c.prefix+"inactive_file")
			room = min(room, limit-usage+active+inactive)
		}
		if group == "/" {
			return room
		}
	}
}

// text returns a file's contents, or nothing if it cannot be read.
func (p procFS) text(name string) string {
	b, _ := fs.ReadFile(p.FS, name)
	return strings.TrimSpace(string(b))
}

// field returns the number after key, at the start of a line of text.
func field(text, key string) (int, bool) {
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) >= 2 && f[0] == key {
			n, err := strconv.Atoi(f[1])
			return n, err == nil
		}
	}
	return 0, false
}
