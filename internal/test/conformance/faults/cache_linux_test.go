//go:build long

package faults

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/grainhpc/grain"
)

// launches fails the test unless a new space, which has loaded no code yet, runs a kernel.
func launches(t *testing.T) {
	t.Helper()
	s := open(t, "check")
	v, err := grain.NewView1[int](s, "v", 1000, grain.NoInit)
	must(t, err)
	must(t, count(s, v, 5))
	if data, err := v.Download(); err != nil || data[999] != 1004 {
		t.Fatalf("got %v, %v; want a last element of 1004", data, err)
	}
}

func entries(t *testing.T, cache string) []string {
	files, err := filepath.Glob(filepath.Join(cache, "*", "*"))
	must(t, err)
	return files
}

func TestDamagedCache(t *testing.T) {
	needCompiled(t)
	cache := filepath.Join(t.TempDir(), "cache")
	t.Setenv("GRAIN_CACHE", cache)
	launches(t)
	files := entries(t, cache)
	if len(files) == 0 {
		t.Fatal("nothing was cached")
	}
	for _, damage := range []func(entry string) error{
		func(entry string) error { return os.Truncate(entry, 1000) },
		func(entry string) error { return errors.Join(os.Remove(entry), syscall.Mkfifo(entry, 0o600)) },
		func(entry string) error { return errors.Join(os.Remove(entry), os.Symlink(entry, entry)) },
		func(entry string) error { return errors.Join(os.Remove(entry), os.Mkdir(entry, 0o700)) },
	} {
		for _, entry := range files {
			must(t, damage(entry))
		}
		launches(t)
	}
}

func TestSharedCacheIsRefused(t *testing.T) {
	needCompiled(t)
	cache := t.TempDir()
	must(t, os.Chmod(cache, 0o777))
	t.Setenv("GRAIN_CACHE", cache)
	_, err := grain.Open("check")
	failsWith(t, err, cache, "other users can write it")
}

// onSmallDisk runs f with a file system of 1 MiB, which only a child process sees. No permission stops root,
// so that is the way to a folder that really is full or read-only.
func onSmallDisk(t *testing.T, f func(dir string)) {
	needCompiled(t)
	if isChild() {
		dir := os.Getenv("DISK")
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m,mode=700"); err != nil {
			t.Skipf("this system does not let a test mount a file system of its own: %v", err)
		}
		f(dir)
		return
	}
	cmd := child(t.Context(), t, "DISK="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Skipf("this system does not let a test have namespaces of its own: %v", err)
	}
	adopt(t, out, err)
}

func fill(t *testing.T, dir string) {
	if err := os.WriteFile(filepath.Join(dir, "ballast"), make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: got %v", err)
	}
}

func TestFullCache(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		t.Setenv("GRAIN_CACHE", dir)
		fill(t, dir)
		launches(t)
		if left := entries(t, dir); len(left) > 0 {
			t.Errorf("the failed writes left %q", left)
		}
	})
}

func TestReadOnlyCache(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		script := spyOnCompiler(t, t.TempDir(), `printf x >> "$0.runs"`)
		t.Setenv("GRAIN_CACHE", dir)
		launches(t)
		must(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		must(t, os.Remove(script+".runs"))
		launches(t)
		if _, err := os.Stat(script + ".runs"); err == nil {
			t.Error("a kernel in the cache was compiled again")
		}
		works(t, open(t, "check"))
	})
}

func TestFullTemporaryFolder(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		t.Setenv("GRAIN_CACHE", filepath.Join(t.TempDir(), "cache"))
		t.Setenv("TMPDIR", dir)
		t.Setenv("LC_ALL", "C")
		s := open(t, "check")
		v, err := grain.NewView1[int](s, "v", 1000, grain.NoInit)
		must(t, err)
		fill(t, dir)
		failsWith(t, count(s, v, 5), "C compiler", "No space left on device")
		must(t, os.Remove(filepath.Join(dir, "ballast")))
		must(t, count(s, v, 5))
		fill(t, dir)
		launches(t) // loading from the cache needs no room
	})
}
