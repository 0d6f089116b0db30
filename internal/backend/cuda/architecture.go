package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/grainhpc/grain/internal/compile/target"
)

// An architecture is a compute capability, with 90 for 9.0.
type architecture int

const (
	// oldest is Volta, the first whose threads make progress independently, and whose memory model has acquire and release.
	oldest        architecture = 70
	firstClusters architecture = 90
)

// limits are those that differ between architectures, and that the source of a kernel may depend on.
type limits struct {
	resident int // threads on a multiprocessor
	shared   int // bytes of shared memory for a block that opts in
}

// published is for baking, which has no GPU to ask. The numbers are from the table "Technical Specifications per Compute
// Capability" of the CUDA C++ Programming Guide, and from arch_traits.h of CCCL 3.2.
var published = map[architecture]limits{
	70:  {2048, 96 << 10},
	72:  {2048, 96 << 10},
	75:  {1024, 64 << 10},
	80:  {2048, 163 << 10},
	86:  {1536, 99 << 10},
	87:  {1536, 163 << 10},
	88:  {1536, 99 << 10},
	89:  {1536, 99 << 10},
	90:  {2048, 227 << 10},
	100: {2048, 227 << 10},
	101: {1536, 227 << 10}, // CUDA 12's name for 110
	103: {2048, 227 << 10},
	110: {1536, 227 << 10},
	120: {1536, 99 << 10},
	121: {1536, 99 << 10},
}

// tegra lists the architectures of Jetson's chips, whose cubins run on no other GPU, and which run no other's.
var tegra = []architecture{72, 87, 101, 110}

var architectureName = regexp.MustCompile(`^sm_([1-9][0-9]{1,2})[af]?$`)

func parseArchitecture(name string) (architecture, error) {
	m := architectureName.FindStringSubmatch(name)
	if m == nil {
		return 0, fmt.Errorf("%q is not a GPU architecture, such as sm_90", name)
	}
	n, _ := strconv.Atoi(m[1])
	return architecture(n), architecture(n).check()
}

func (a architecture) String() string { return fmt.Sprintf("sm_%d", int(a)) }

func (a architecture) check() error {
	if a < oldest {
		return fmt.Errorf("%v is too old: the oldest GPUs that grain runs on are %v (Volta)", a, oldest)
	}
	return nil
}

// Supports returns an error unless the name is that of an architecture on which grain's kernels can run.
func Supports(name string) error {
	_, err := parseArchitecture(name)
	return err
}

// compatible returns the architectures whose cubins run on a, the best first: those of its major version, up to its minor one.
func (a architecture) compatible() []architecture {
	all := []architecture{a}
	for older := a - 1; older >= a/10*10 && !slices.Contains(tegra, a); older-- {
		if _, exists := published[older]; exists && !slices.Contains(tegra, older) {
			all = append(all, older)
		}
	}
	return all
}

// target describes a GPU under a driver.
func (a architecture) target(driver version) target.Target {
	return target.Target{
		Language: target.PTX, Grouping: target.Threads, WarpSize: 32, FMA: true, Narrow: true, Verbatim: true,
		MaxLocalBytes: target.GPULocalBytes, ArgumentArrays: true, OrderedGroups: true, Clusters: a >= firstClusters,
		AtomicPairs: driver >= firstAtomicPairs,
	}
}
