//go:build long && linux && !grain_nodl

package cuda_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/hier"
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/cuda"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/mpi"
	"github.com/grainhpc/grain/npy"
)

var programs = map[string]func() error{
	"fill": onDefault(fill), "turns": turns, "limits": onDefault(useLimits), "clusters": onDefault(launchClusters), "pinned": onDefault(usePinned),
	"scan": onDefault(scan), "named": named,
}

func sure[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// onDefault returns a program that says where f has worked.
func onDefault(f func(s *grain.Space) error) func() error {
	return func() error {
		s, err := grain.Open("")
		if err == nil {
			err = errors.Join(f(s), s.Close())
		}
		if err == nil {
			fmt.Println("worked on", s.Name())
		}
		return err
	}
}

func fill(s *grain.Space) error { return grain.Fill(s, sure(grain.NewView1[int](s, "v", 100)), 7) }

func turns() error {
	for turn := range 4 {
		fmt.Print(sure(cuda.Choose(turn)), " ")
	}
	return nil
}

func TestOpenPassesOverAGPUThatIsTooOld(t *testing.T) {
	m := newMachine(t)
	m.withGPUs(61).expect("fill", "the oldest GPUs that grain runs on are sm_70", "using the host", "worked on threads")
	mixed := m.withGPUs(61, 86, 61, 90)
	mixed.expect("fill", "worked on cuda:1")
	mixed.expect("turns", "1 3 1 3 ")
	mixed.with("GRAIN_SPACE=cuda:0").expect("fill", "sm_61 is too old")
}

// scan launches a kernel that reads pairs of words, for which a newer driver has an instruction.
func scan(s *grain.Space) error {
	v := sure(grain.NewView1[int](s, "v", 1<<20))
	_, err := grain.Scan(s, v.Range(), grain.Sum[int](), func(i int) int { return i }, func(i, before, _ int) { v.Set(i, before) })
	return err
}

func named() error {
	const text = ".version 6.0\n.target sm_70\n.address_size 64\n.visible .entry " + backend.Entry + "() { ret; }"
	_, err := sure(cuda.Open(0)).Compile(backend.Program{Text: text, Name: "grain_axpy"})
	if err == nil {
		fmt.Println("found by its name")
	}
	return err
}

func TestDriverAloneTakesPTX(t *testing.T) {
	m := newMachine(t)
	for _, capability := range []int{70, 75, 87, 90, 120, 130} {
		m.withGPUs(capability).expect("limits", "worked on cuda:0")
	}
	for _, version := range []string{"12000", "12020", "12030"} {
		m.withGPUs(80).with("FAKE_VERSION="+version).expect("scan", "worked on cuda:0")
	}
	m.withGPUs(90).with("FAKE_CLUSTER=8", "BLOCKS=8").expect("clusters", "worked on cuda:0")
	m.withGPUs(90).with("FAKE_CROWDED=1").expect("limits", "worked on cuda:0")
	m.withGPUs(90).expect("named", "found by its name")
	m.withGPUs(90).with("FAKE_REFUSAL=line 7; error").expect("fill", "cuModuleLoadDataEx: CUDA error 218\nline 7; error")
}

// useLimits launches kernels whose code depends on the GPU's resident threads, on its shared memory, and on their registers.
func useLimits(s *grain.Space) error {
	const n = 1 << 16
	keys := sure(grain.NewView1[uint8](s, "keys", n))
	err := algo.Sort(s, keys)
	for _, kib := range []int{0, 80, 120, 200} {
		scratch := grain.TeamScratch[uint8](0, 1+kib<<10)
		err = errors.Join(err, grain.For(s, grain.Teams(100, grain.Auto).Label(fmt.Sprint(kib, " KiB")), func(t grain.Team) {
			own := scratch.Slice(t)
			t.Single(func() { own[0] = 1 })
			t.Barrier()
			keys.Set(t.LeagueRank()*t.Size()+t.Rank(), own[0])
		}))
	}
	return err
}

func launchClusters(s *grain.Space) error {
	v := sure(grain.NewView1[int](s, "v", 1000))
	h := sure(hier.New(hier.Grid.Dims(2), hier.Cluster.Dims(sure(strconv.Atoi(os.Getenv("BLOCKS")))), hier.Block.Dims(4)))
	return grain.For(s, grain.Threads(h), func(t grain.Thread) {
		t.Sync(hier.Cluster)
		v.Set(t.Rank(hier.Thread, hier.Grid), 1)
	})
}

func TestDriverLimitsClusters(t *testing.T) {
	m := newMachine(t).withGPUs(90)
	m.with("FAKE_CLUSTER=16", "BLOCKS=16").expect("clusters", "worked on cuda:0")
	m.with("FAKE_CLUSTER=8", "BLOCKS=16").expect("clusters", "a cluster of 16 blocks: the limit for this kernel on Fake 90 is 8")
	m.with("FAKE_CLUSTER=4", "BLOCKS=4").expect("clusters", "worked on cuda:0")
	m.with("FAKE_CLUSTER=4", "BLOCKS=8").expect("clusters", "a cluster of 8 blocks: the limit for this kernel on Fake 90 is 4")
}

func usePinned(s *grain.Space) error {
	const n, distance = 5000, 1 << 46 // as in driver.c
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = 3*i + 1
	}
	var errs []error
	same := func(what string, v grain.View1[int]) {
		if !slices.Equal(sure(v.Download()), numbers) {
			errs = append(errs, fmt.Errorf("%s changed the numbers", what))
		}
	}

	pinned := sure(grain.NewView1[int](s, "pinned", n, grain.Pinned))
	part := pinned.Slice(0, 3, n)
	onHost := uintptr(unsafe.Pointer(part.Ptr(0)))
	lastMapped := sure(sure(ffi.Open("libcuda.so.1")).Func("fake_last_mapped"))
	if err := grain.Fill(s, part, 1); err != nil || lastMapped.Call() != onHost {
		errs = append(errs, fmt.Errorf("a kernel got the device's address of %#x, not of %#x; %v", lastMapped.Call(), onHost, err))
	}
	errs = append(errs, s.Native("library", func(n *grain.Native) error {
		if p := sure(grain.Address(n, part)); uintptr(p) != onHost+distance {
			return fmt.Errorf("a library got %p for %#x", p, onHost)
		}
		return nil
	}))
	host := sure(grain.Open("serial"))
	errs = append(errs, grain.For(host, pinned.Range(), func(i int) { pinned.Set(i, 3*i+1) }))
	copied := sure(grain.NewView1[int](s, "copied", n))
	errs = append(errs, grain.Copy(s, copied, pinned))
	same("a kernel of the host and a copy", copied)

	var file bytes.Buffer
	errs = append(errs, npy.Write(&file, grain.Wrap1(numbers)))
	same("npy", sure(npy.Read[grain.View1[int]](s, "read", &file)))

	received := sure(grain.NewView1[int](s, "received", n))
	errs = append(errs, mpi.Run(func(world *mpi.Comm) error {
		return errors.Join(mpi.Send(world, copied, 0, 0), mpi.Recv(world, received, 0, 0))
	}))
	same("a staged message", received)
	return errors.Join(errs...)
}

func TestRegisteredMemoryHasAnotherAddress(t *testing.T) {
	newMachine(t).withGPUs(86).expect("pinned", "worked on cuda:0")
}
