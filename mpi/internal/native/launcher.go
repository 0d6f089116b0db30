package native

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/internal/backend/jit"
)

// A launcher is known by the variables in which it tells a process its rank and the number of ranks.
type launcher struct {
	name       string
	rank, size string
	suffix     string // of the matching mpicc, where a system has several
	advice     string // for a library that has not heard it, beyond the usual

	// nested, if it is not nil, reports whether the launcher may be running inside the single task of an earlier one.
	// It is false where that one has set the variables itself.
	nested func() bool
}

// A process inherits the variables of every launcher above it. Those that are run inside the others' jobs come first.
// Those that tell no size come last, since MPI has to be started to learn it.
var launchers = []launcher{
	{name: "Open MPI's mpirun", rank: "OMPI_COMM_WORLD_RANK", size: "OMPI_COMM_WORLD_SIZE", suffix: ".openmpi"},
	{name: "a PMI launcher, such as MPICH's mpirun,", rank: "PMI_RANK", size: "PMI_SIZE", suffix: ".mpich"},
	{name: "MPICH's mpirun", rank: "PMI_ID", suffix: ".mpich"}, // with -pmi-port, in place of the one before
	{name: "Flux", rank: "FLUX_TASK_RANK", size: "FLUX_JOB_SIZE", advice: "give flux run the option -o pmi that the library needs, "},
	{name: "srun", rank: "SLURM_PROCID", size: "SLURM_STEP_NUM_TASKS", advice: "give srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH, "},
	{name: "Cray's PALS", rank: "PALS_RANKID", nested: palsIsNested},
	{name: "Cray's ALPS", rank: "ALPS_APP_PE"},
	{name: "a PMIx launcher", rank: "PMIX_RANK", nested: pmixIsNested},
}

// palsIsNested is false under srun --mpi=cray_shasta, which names the application after the step.
func palsIsNested() bool {
	return os.Getenv("PALS_APID") != os.Getenv("SLURM_JOB_ID")+"."+os.Getenv("SLURM_STEP_ID")
}

// pmixIsNested is false under Open MPI's mpirun and under srun --mpi=pmix.
func pmixIsNested() bool {
	return os.Getenv("OMPI_COMM_WORLD_SIZE") == "" && !strings.HasPrefix(os.Getenv("PMIX_NAMESPACE"), "slurm.pmix.")
}

// A Launch is what a launcher told this process.
type Launch struct {
	launcher *launcher
	rank     int
	size     int // 0 if it does not tell
}

// Launched returns how the process was started, or nil if it is certain to be alone.
func Launched() (*Launch, error) {
	single := false // the innermost launcher that tells a size has told 1
	for i := range launchers {
		by := &launchers[i]
		switch {
		case os.Getenv(by.rank) == "":
			continue
		case by.size != "" && os.Getenv(by.size) == "": // a batch script has Slurm's rank, but no step
			continue
		case single && (by.nested == nil || !by.nested()):
			continue
		}
		l := &Launch{launcher: by}
		var err error
		if l.rank, err = number(by.rank, 0); err == nil && by.size != "" {
			l.size, err = number(by.size, l.rank+1)
		}
		if err != nil {
			return nil, err
		}
		if l.size != 1 {
			return l, nil
		}
		single = true
	}
	return nil, nil
}

func number(variable string, least int) (int, error) {
	n, err := strconv.Atoi(os.Getenv(variable))
	if err != nil || n < least {
		return 0, fmt.Errorf("the launcher's %s=%q is not a whole number from %d up", variable, os.Getenv(variable), least)
	}
	return n, nil
}

// check returns an error if MPI has not heard the launcher. It then makes each process a world of one, and says nothing.
func (l *Launch) check(rank, size int, library string) error {
	if size > 1 || l.size == 0 && l.rank == rank {
		return nil
	}
	return fmt.Errorf("wrong launcher: %s started this process as rank %d of a job, but the library, %s, finds it alone: "+
		"%suse that library's own launcher, or set MPICC to the mpicc of this launcher", l.launcher.name, l.rank, library, l.launcher.advice)
}

// mpicc returns $MPICC; or else Cray's cc, if that links an MPI; or else the mpicc on the PATH, or its sibling for this launcher.
func (l *Launch) mpicc() string {
	if name := os.Getenv("MPICC"); name != "" {
		return name
	}
	if jit.OnCray() && os.Getenv("CRAY_MPICH_DIR") != "" {
		return "cc"
	}
	if path, err := exec.LookPath("mpicc"); err == nil {
		if sibling, err := exec.LookPath(path + l.launcher.suffix); err == nil {
			return sibling
		}
	}
	return "mpicc"
}
