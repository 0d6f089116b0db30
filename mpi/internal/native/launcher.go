package native

import (
	"fmt"
	"os"
	"strconv"
)

// A launcher is known by the variables in which it tells a process its rank and the number of ranks.
type launcher struct {
	name       string
	rank, size string
	suffix     string // of the matching mpicc, where a system has several
}

// An mpirun inside a Slurm job sets its own variables beside Slurm's, and so comes first.
var launchers = []launcher{
	{"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", ".openmpi"},
	{"a PMI launcher, such as MPICH's mpirun,", "PMI_RANK", "PMI_SIZE", ".mpich"},
	{"MPICH's mpirun", "PMI_ID", "", ".mpich"},
	{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", ""},
	{"a PMIx launcher", "PMIX_RANK", "", ""},
}

// A Launch is what a launcher told this process.
type Launch struct {
	launcher *launcher
	rank     int
	size     int // 0 if it does not tell
}

// Launched returns how the process was started, or nil if it is alone.
func Launched() (*Launch, error) {
	for i, by := range launchers {
		// A batch script has Slurm's rank but no step, and what it starts without srun is alone.
		if os.Getenv(by.rank) == "" || by.size != "" && os.Getenv(by.size) == "" {
			continue
		}
		l := &Launch{launcher: &launchers[i]}
		var err error
		if l.rank, err = number(by.rank, 0); err == nil && by.size != "" {
			l.size, err = number(by.size, l.rank+1)
		}
		if err != nil || l.size == 1 {
			return nil, err
		}
		return l, nil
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
		"use that library's own launcher, or set MPICC to the mpicc of this launcher", l.launcher.name, l.rank, library)
}
