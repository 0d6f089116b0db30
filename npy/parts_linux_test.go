package npy

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/mpitest"
	"golang.org/x/sys/unix"
)

// limitFiles makes the last rank's writes fail from an offset on, as on a disk that fills.
func limitFiles(t *testing.T, size uint64) (undo func()) {
	var usual unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: onLast(size, usual.Cur), Max: usual.Max}))
	return func() { check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual)) }
}

// replaceMany saves an array, and returns it with a function that saves zeros in its place, in many stripes.
func replaceMany(t *testing.T, path string) (old grain.View1[float64], save func() error) {
	const each = 2000
	withStripes(t, 4096)
	world := mpitest.World
	old = grain.Wrap1(counting(each * world.Size()))
	byFirst(t, func() error { return Save(path, old) })
	return old, func() error { return SaveParts(world, path, grain.Wrap1(make([]float64, each))) }
}

func TestPartsOnAFullDisk(t *testing.T) {
	if flag.Lookup("test.testlogfile").Value.String() != "" { // the limit would hold for the go command's log too, so a child without one runs the test
		out, err := exec.Command(must(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$").CombinedOutput()
		if err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	dir := mpitest.TempDir(t)
	old, save := replaceMany(t, filepath.Join(dir, "u.npy"))
	undo := limitFiles(t, uint64(8*old.Len()))
	err := save()
	undo()
	errorWith(t, err, "file too large")
	wantFile(t, filepath.Join(dir, "u.npy"), old)
	check(t, mpitest.World.Barrier())
	if left := must(os.ReadDir(dir)); len(left) != 1 {
		t.Errorf("the folder has %v", left)
	}
}

const crashVariable = "GRAIN_TEST_CRASH_IN"

// The last rank is killed in the middle of its stripes.
func TestCrashWhileSaving(t *testing.T) {
	if dir := os.Getenv(crashVariable); dir != "" {
		_, save := replaceMany(t, filepath.Join(dir, "u.npy"))
		check(t, unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}))
		var defaultAction [4]uint64 // of a write past the limit, which is to kill the process; Go's handler would ignore it
		unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGXFSZ), uintptr(unsafe.Pointer(&defaultAction)), 0, 8, 0, 0)
		limitFiles(t, 30000)
		t.Fatalf("saving returned %v", save())
	}
	mpitest.MPICH.Require(t)
	dir := t.TempDir()
	out, err := mpitest.MPICH.Run(t, 2, []string{crashVariable + "=" + dir}, "-test.run=TestCrashWhileSaving")
	begun := must(filepath.Glob(filepath.Join(dir, ".*.tmp")))
	if err == nil || len(begun) != 1 || must(os.Stat(begun[0])).Size() != 30000 {
		t.Fatalf("the job ended with %v and left %v, want a crash in the middle of a file:\n%s", err, begun, out)
	}
	wantFile(t, filepath.Join(dir, "u.npy"), grain.Wrap1(counting(4000)))
}
