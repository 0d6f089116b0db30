package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// The kernel's op selects one of these. All but opNothing write a word for each thread.
const (
	opNothing = iota
	opFill    // value + the thread's index
	opLate    // the same, after some milliseconds
	opShared  // the last of value words of shared memory, plus the index
	opCluster // the group's rank in its cluster
)

// ptx is the kernel, with holes for the compute capability and for the register that has a group's rank in its cluster.
const ptx = `.version 7.8
.target sm_CAPABILITY
.address_size 64
.extern .shared .align 8 .b8 words[];
.visible .entry grain_kernel(.param .u64 out, .param .u64 op, .param .u64 value) {
  .reg .pred %p;
  .reg .b32 %group, %size, %rank;
  .reg .b64 %op, %value, %i, %v, %at, %now, %until;
  ld.param.u64 %op, [op];
  setp.eq.u64 %p, %op, 0;
  @%p ret;
  ld.param.u64 %value, [value];
  mov.u32 %group, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %rank, %tid.x;
  cvt.u64.u32 %i, %rank;
  mul.wide.u32 %v, %group, %size;
  add.u64 %i, %i, %v;
  add.u64 %v, %value, %i;
  setp.ne.u64 %p, %op, 2;
  @%p bra punctual;
  mov.u64 %now, %clock64;
  add.u64 %until, %now, 40000000;
late:
  mov.u64 %now, %clock64;
  setp.lt.u64 %p, %now, %until;
  @%p bra late;
punctual:
  setp.ne.u64 %p, %op, 3;
  @%p bra unshared;
  mov.u64 %at, words;
  mad.lo.u64 %at, %value, 8, %at;
  setp.eq.u32 %p, %rank, 0;
  @%p st.shared.u64 [%at+-8], %value;
  barrier.sync 0;
  ld.shared.u64 %v, [%at+-8];
  add.u64 %v, %v, %i;
unshared:
  setp.eq.u64 %p, %op, 4;
  mov.u32 %rank, RANK;
  @%p cvt.u64.u32 %v, %rank;
  ld.param.u64 %at, [out];
  mad.lo.u64 %at, %i, 8, %at;
  st.global.u64 [%at], %v;
  ret;
}
`

func ptxFor(clusters bool) string {
	if clusters {
		return strings.NewReplacer("CAPABILITY", "90", "RANK", "%cluster_ctarank").Replace(ptx)
	}
	return strings.NewReplacer("CAPABILITY", "70", "RANK", "0").Replace(ptx)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

// A rig is a GPU with the test kernel and one queue.
type rig struct {
	testing.TB
	d *device
	k backend.Kernel
	q backend.Queue
}

func open(t testing.TB) *rig {
	if _, err := loadDriver(); err != nil {
		t.Skip(err)
	}
	d, err := Open(0)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	r := &rig{TB: t, d: d.(*device)}
	r.k, err = d.Compile(backend.Program{Text: ptxFor(d.Info().Target.Clusters)})
	must(t, err)
	r.q = r.queue()
	return r
}

func (r *rig) queue() backend.Queue {
	q, err := r.d.NewQueue()
	must(r, err)
	return q
}

func (r *rig) alloc(n int) unsafe.Pointer {
	r.Helper()
	p, err := r.d.Alloc(n)
	must(r, err)
	return p
}

func pack(out unsafe.Pointer, op, value int) []byte {
	return (*[24]byte)(unsafe.Pointer(&[3]int{int(uintptr(out)), op, value}))[:]
}

var warp = backend.Grid{Groups: 1, Threads: 32}

// expect checks that the n words at p count up from first.
func expect(q backend.Queue, p unsafe.Pointer, n, first int) error {
	words := make([]int, n)
	if err := q.Copy(unsafe.Pointer(&words[0]), p, 8*n, backend.ToHost); err != nil {
		return err
	}
	for i, got := range words {
		if got != first+i {
			return fmt.Errorf("word %d is %d, want %d", i, got, first+i)
		}
	}
	return nil
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	_, err := Open(1000)
	if unsupported := ffi.Supported(); unsupported != nil && runtime.GOOS != "windows" {
		wantError(t, err, unsupported.Error())
	} else {
		wantError(t, err, "NVIDIA")
	}
}

func TestSizeClass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		n := 1 + random.IntN(1<<random.IntN(40))
		if s := sizeClass(n); s < n || s%256 != 0 || s-n > min(max(n/8, 255), 2<<20) || sizeClass(s) != s {
			t.Fatalf("sizeClass(%d) = %d", n, s)
		}
	}
}

func TestCopies(t *testing.T) {
	r := open(t)
	random := rand.NewChaCha8([32]byte{1})
	for _, n := range []int{1, 1000, stageUpTo, stageUpTo + 1, 8 << 20} {
		a, b, host := r.alloc(n), r.alloc(n), make([]byte, n)
		random.Read(host)
		want := bytes.Clone(host)
		must(t, r.q.Launch(r.k, warp, pack(r.alloc(256), opLate, 0)))
		must(t, r.q.Copy(a, unsafe.Pointer(&host[0]), n, backend.ToDevice))
		clear(host)
		must(t, r.q.Zero(a, n/2))
		clear(want[:n/2])
		must(t, r.q.Copy(b, a, n, backend.OnDevice))
		must(t, r.q.Copy(unsafe.Pointer(&host[0]), b, n, backend.ToHost))
		if !bytes.Equal(host, want) || uintptr(a)%256 != 0 {
			t.Errorf("%d bytes at %p came back changed", n, a)
		}
	}
}

func TestShapes(t *testing.T) {
	r := open(t)
	info, p := r.d.Info(), r.alloc(8*1024)
	for _, words := range []int{1, defaultShared / 8, info.MaxShared / 8} {
		must(t, r.q.Launch(r.k, backend.Grid{Groups: 4, Threads: 256, Shared: 8 * words}, pack(p, opShared, words)))
		must(t, expect(r.q, p, 1024, words))
	}
	for shared, want := range map[int]int{0: info.Concurrency / info.Units / 256, info.MaxShared: 1, info.MaxShared + 1: 0} {
		if got, err := r.k.Resident(256, shared); got != want || err != nil {
			t.Errorf("Resident(256, %d) = %d, %v; want %d", shared, got, err, want)
		}
	}
	for text, g := range map[string]backend.Grid{
		"4294967297 groups": {Groups: 1<<32 + 1, Threads: 1},
		"2048 threads":      {Groups: 1, Threads: 2048},
		"shared memory":     {Groups: 1, Threads: 1, Shared: info.MaxShared + 1},
		"cluster of 64":     {Groups: 64, Threads: 1, Cluster: 64},
	} {
		wantError(t, r.q.Launch(r.k, g, pack(p, opNothing, 0)), text)
	}
	wantError(t, r.q.Launch(r.k, warp, make([]byte, maxArgBytes+1)), "limit is 4096")
}

func TestClusters(t *testing.T) {
	r := open(t)
	if !r.d.info.Target.Clusters {
		t.Skip("the GPU has no clusters")
	}
	// NVIDIA's guide promises 8 on a whole GPU, and 16 on an H100 to a kernel that asks.
	var most int
	must(t, r.d.do(func() (err error) {
		most, err = r.k.(*kernel).maxCluster(shape{1, 0})
		return err
	}))
	if t.Logf("%s has clusters of %d", r.d.info.Model, most); most < 8 && !strings.Contains(r.d.info.Model, "MIG") {
		t.Errorf("the limit is %d, want at least 8", most)
	}
	p := r.alloc(256)
	for n := 2; n <= most; n++ {
		must(t, r.q.Launch(r.k, backend.Grid{Groups: 2 * n, Threads: 1, Cluster: n}, pack(p, opCluster, 0)))
		must(t, expect(r.q, unsafe.Add(p, 8*n), n, 0))
	}
	wantError(t, r.q.Launch(r.k, backend.Grid{Groups: most + 1, Threads: 1, Cluster: most + 1}, pack(p, opNothing, 0)), "limit")
}

func TestAfter(t *testing.T) {
	r := open(t)
	second, p := r.queue(), r.alloc(256)
	must(t, r.q.Launch(r.k, warp, pack(p, opLate, 77)))
	must(t, second.After(r.q))
	must(t, expect(second, p, 32, 77))
}

// A slow kernel writes a block that has been freed. The next owner's writes must come after it.
func TestFreeWhileInUse(t *testing.T) {
	for name, next := range map[string]func(r *rig) func() backend.Queue{
		"same queue":  func(r *rig) func() backend.Queue { return func() backend.Queue { return r.q } },
		"other queue": func(r *rig) func() backend.Queue { q := r.queue(); return func() backend.Queue { return q } },
		"later queue": func(r *rig) func() backend.Queue { return r.queue },
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t)
			queue, p := next(r), r.alloc(256)
			must(t, r.q.Launch(r.k, warp, pack(p, opLate, 100)))
			r.d.Free(p)
			if again := r.alloc(256); again != p {
				t.Fatal("the block was not reused")
			}
			q := queue()
			must(t, q.Launch(r.k, warp, pack(p, opFill, 200)))
			must(t, r.q.Wait())
			must(t, expect(q, p, 32, 200))
		})
	}
}

func TestPinned(t *testing.T) {
	r := open(t)
	p, err := r.d.AllocPinned(256)
	must(t, err)
	must(t, r.q.Launch(r.k, warp, pack(p, opLate, 100)))
	r.d.Free(p)
	next, err := r.d.AllocPinned(256)
	must(t, err)
	*(*int)(next) = 5
	must(t, r.q.Wait())
	if got := *(*int)(next); got != 5 {
		t.Errorf("a kernel wrote %d into the next owner's memory", got)
	}
	r.d.Free(next)

	must(t, r.q.Launch(r.k, warp, pack(r.alloc(256), opLate, 0)))
	words := r.alloc(8 * 1000)
	for i := range 1000 {
		must(t, r.q.Copy(unsafe.Add(words, 8*i), unsafe.Pointer(&i), 8, backend.ToDevice))
	}
	must(t, expect(r.q, words, 1000, 0))
	if n := len(r.d.pinned.blocks); n > maxBusyPinned {
		t.Errorf("uploads took %d pinned blocks", n)
	}
}

var cuMemGetInfo = declare("cuMemGetInfo_v2")

func TestOutOfMemory(t *testing.T) {
	r := open(t)
	var free, total int // other programs may be using the GPU
	must(t, r.d.do(func() error {
		return cuMemGetInfo.call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	}))
	most := free / 5 * 3
	p := r.alloc(most)
	for _, n := range []int{total - most/2, math.MaxInt} {
		if _, err := r.d.Alloc(n); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Fatalf("%d bytes: got %v", n, err)
		}
	}
	if _, err := r.d.AllocPinned(math.MaxInt); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Fatalf("pinned: got %v", err)
	}
	runtime.AddCleanup(new([64]byte), r.d.Free, p)
	p = r.alloc(most + 64<<20) // fits once the first has been collected and trimmed
	must(t, r.q.Launch(r.k, warp, pack(p, opFill, 9)))
	must(t, expect(r.q, p, 32, 9))
}

func TestCloseDuringWork(t *testing.T) {
	r := open(t)
	round := func(value int) error {
		q, err := r.d.NewQueue()
		if err != nil {
			return err
		}
		defer q.Close()
		p, err := r.d.Alloc(256)
		if err != nil {
			return err
		}
		defer r.d.Free(p)
		if err := q.Launch(r.k, warp, pack(p, opFill, value)); err != nil {
			return err
		}
		if err := expect(q, p, 32, value); err != nil {
			return err
		}
		return q.Launch(r.k, warp, pack(p, opFill, -1)) // still queued when p is freed
	}
	var warm, wg sync.WaitGroup
	for g := range 64 {
		warm.Add(1)
		wg.Go(func() {
			var err error
			for i := 0; err == nil && i < 30; i++ {
				err = round(g<<20 + i)
			}
			for warm.Done(); err == nil; {
				err = round(g)
			}
			wantError(t, err, "closed")
		})
	}
	warm.Wait()
	must(t, r.d.Close())
	wg.Wait()
	wantError(t, r.q.Wait(), "closed")
	_, err := r.k.Resident(32, 0)
	wantError(t, err, "closed")
}

func TestLaunchAllocatesNothing(t *testing.T) {
	r := open(t)
	args := pack(nil, opNothing, 0)
	launch := testing.AllocsPerRun(200, func() { must(t, r.q.Launch(r.k, warp, args)) })
	wait := testing.AllocsPerRun(200, func() { must(t, r.q.Wait()) })
	if launch != 0 || wait != 0 {
		t.Errorf("%v allocations in Launch, and %v in Wait", launch, wait)
	}
}

func BenchmarkLaunch(b *testing.B) {
	for _, wait := range []bool{false, true} {
		b.Run(fmt.Sprint("wait=", wait), func(b *testing.B) {
			r, args := open(b), pack(nil, opNothing, 0)
			for b.Loop() {
				err := r.q.Launch(r.k, warp, args)
				if wait && err == nil {
					err = r.q.Wait()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkAllocAndFree(b *testing.B) {
	r := open(b)
	for b.Loop() {
		p, err := r.d.Alloc(1 << 20)
		if err != nil {
			b.Fatal(err)
		}
		r.d.Free(p)
	}
}
