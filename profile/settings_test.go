package profile_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// hostile is a label that would end a string, a comment or a line, or steer a terminal.
const hostile = "a\"b\\ */\n#error\t\x1b[0m\x00é"

// programs are what the test binary does, on the space "", when it is run by child.
var programs = map[string]func(s *grain.Space){
	"work": func(s *grain.Space) {
		x := sure(grain.Upload(s, "x", make([]int, 1000)))
		for range 3 {
			y, step := sure(grain.NewView1[int](s, "y", 1000)), s.Region("step")
			sure(axpy(s, "axpy", x, y))
			step.End()
			y.Free()
		}
		z := sure(grain.NewView1[int](s, "z", 2000))
		sure(axpy(s, hostile, x, z))
		x.Free()
		z.Free()
	},
	"two spaces": func(s *grain.Space) {
		launchOne(s, "first")
		s.Close()
		launchOne(sure(grain.Open("")), "second") // which is never closed
	},
	"hang": func(s *grain.Space) {
		launchOne(s, "before")
		s.Region("waiting")
		s.Native("stuck", func(*grain.Native) error {
			fmt.Println("ready")
			io.Copy(io.Discard, os.Stdin)
			return nil
		})
	},
	"labels": func(s *grain.Space) {
		for i := range 6 {
			launchOne(s, fmt.Sprint("step ", i))
		}
	},
	"sampled": func(s *grain.Space) {
		x := sure(grain.NewView1[int](s, "x", 1<<20))
		sure(axpy(s, "sampled", x, x))
		sure(0, pprof.StartCPUProfile(os.Stdout))
		defer pprof.StopCPUProfile()
		for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
			sure(axpy(s, "sampled", x, x))
		}
	},
}

func launchOne(s *grain.Space, label string) {
	sure(axpy(s, label, sure(grain.NewView1[int](s, "x", 1000)), sure(grain.NewView1[int](s, "y", 1000))))
}

func TestMain(m *testing.M) {
	program := programs[os.Getenv("GRAIN_TEST_PROGRAM")]
	if program == nil {
		os.Exit(m.Run())
	}
	s := sure(grain.Open(""))
	program(s)
	sure(0, s.Close())
}

func child(program string, env ...string) *exec.Cmd {
	cmd := exec.Command(sure(os.Executable()))
	cmd.Env = slices.Concat(os.Environ(), []string{"GRAIN_TEST_PROGRAM=" + program, "GRAIN_SPACE=serial", "GRAIN_TEST_CROSS="}, env)
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestSummary(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		out := output(t, child("work", "GRAIN_PROFILE=1", "GRAIN_SPACE="+strings.Fields(s.Name())[0], "PMI_RANK=3"))
		const time, rate = `[0-9.]+ [nµm]?s`, `[0-9.]+ [kMGT]?B/s`
		cost := `- - -`
		if compiled(s) {
			cost = `72 kB ` + rate + ` ` + time
		}
		for _, row := range []string{
			`grain: profile of ` + regexp.QuoteMeta(s.Name()) + ` on rank 3, open for ` + time,
			`axpy 3 ` + time + ` ` + time + ` ` + cost + ` profile_test.go:\d+`,
			regexp.QuoteMeta(fmt.Sprintf("%q", hostile)) + ` 1 .*`,
			`\(no label\) -> x 1 ` + time + ` ` + time + ` 8 kB ` + rate + ` host -> ` + memoryOf(s),
			`step 3 ` + time + ` ` + time,
			`y 3 8 kB ` + memoryOf(s),
			`all at once 5 24 kB ` + memoryOf(s),
		} {
			if !regexp.MustCompile(`(?m)^` + strings.ReplaceAll(row, " ", " +") + `$`).MatchString(out) {
				t.Errorf("no row matches %s in\n%s", row, out)
			}
		}
	})
}

type traceEvent struct {
	Name, Cat, Ph string
	Ts, Dur       float64
	Pid, Tid      int
	Args          map[string]any
}

// readTrace checks the version, and returns how many events there are of each phase and name, leaving out the compiler's.
func readTrace(t *testing.T, name string) (events []traceEvent, counts map[string]int) {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	if err := json.Unmarshal(data, &events); err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	if events[0].Name != "grain_trace" || events[0].Args["version"] != 1.0 {
		t.Errorf("the trace starts with %+v", events[0])
	}
	counts = map[string]int{}
	for _, e := range events {
		if e.Ph != "M" && e.Ph != "C" && e.Cat != "compile" {
			counts[e.Ph+" "+e.Name]++
		}
	}
	return events, counts
}

func wantTrace(t *testing.T, name string, want map[string]int) []traceEvent {
	t.Helper()
	events, counts := readTrace(t, name)
	if !maps.Equal(counts, want) {
		t.Errorf("%s has the events %v, want %v", filepath.Base(name), counts, want)
	}
	return events
}

var workEvents = map[string]int{"X copy host to x": 1, "X axpy": 3, "b step": 3, "e step": 3, "X " + hostile: 1}

func TestTrace(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		name := filepath.Join(t.TempDir(), "trace.json")
		must(t, os.WriteFile(name, make([]byte, 1<<20), 0o666)) // an earlier run's, and longer
		output(t, child("work", "GRAIN_TRACE="+name, "GRAIN_SPACE="+strings.Fields(s.Name())[0]))
		var memory []any
		ends := map[int]float64{}
		for _, e := range wantTrace(t, name, workEvents) {
			switch e.Ph {
			case "C":
				memory = append(memory, e.Args["bytes"])
			case "X":
				if e.Ts < ends[e.Tid]-0.001 {
					t.Errorf("%+v starts before the event ahead of it has ended", e)
				}
				ends[e.Tid] = e.Ts + e.Dur
			}
		}
		if got, want := fmt.Sprint(memory), "[8000 16000 8000 16000 8000 16000 8000 24000 16000 0]"; got != want {
			t.Errorf("the memory in use is %s, want %s", got, want)
		}
	})
}

func TestTraceOfTwoSpaces(t *testing.T) {
	name := filepath.Join(t.TempDir(), "trace.json")
	output(t, child("two spaces", "GRAIN_TRACE="+name))
	tracks := map[string]int{}
	for _, e := range wantTrace(t, name, map[string]int{"X first": 1, "X second": 1}) {
		tracks[e.Name] = e.Tid
	}
	if tracks["first"] == tracks["second"] {
		t.Error("the two spaces share a track")
	}
}

func TestTracesOfRanks(t *testing.T) {
	dir := t.TempDir()
	for _, rank := range []string{"OMPI_COMM_WORLD_RANK=0", "PMI_RANK=1", "SLURM_PROCID=2"} {
		output(t, child("work", "GRAIN_TRACE="+filepath.Join(dir, "t.json"), rank))
	}
	for rank, name := range []string{"t.json", "t.rank1.json", "t.rank2.json"} {
		if events := wantTrace(t, filepath.Join(dir, name), workEvents); events[0].Pid != rank+1 {
			t.Errorf("%s is of process %d", name, events[0].Pid)
		}
	}
}

func TestTraceOfAKilledProcess(t *testing.T) {
	dir := t.TempDir()
	setting := "GRAIN_TRACE=" + filepath.Join(dir, "t.json")
	stuck := child("hang", setting)
	defer sure(stuck.StdinPipe()).Close()
	out := sure(stuck.StdoutPipe())
	must(t, stuck.Start())
	_, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)

	other := child("work", setting) // finds the file in use
	output(t, other)
	wantTrace(t, filepath.Join(dir, fmt.Sprintf("t.pid%d.json", other.Process.Pid)), workEvents)

	must(t, stuck.Process.Kill())
	stuck.Wait()
	wantTrace(t, filepath.Join(dir, "t.json"), map[string]int{"X before": 1, "b waiting": 1, "B stuck": 1})
}

func TestBadSettings(t *testing.T) {
	dir := t.TempDir()
	for _, test := range []struct{ name, value, want string }{
		{"GRAIN_PROFILE", "yes please", `GRAIN_PROFILE is "yes please"`},
		{"GRAIN_TRACE", dir, "is not a regular file"},
		{"GRAIN_TRACE", filepath.Join(dir, "missing", "t.json"), "GRAIN_TRACE: open " + dir},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv(test.name, test.value)
			if _, err := grain.Open("serial"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}

func needCompiledLinux(t *testing.T) {
	s := sure(grain.Open("serial"))
	defer s.Close()
	if runtime.GOOS != "linux" || !compiled(s) {
		t.Skipf("the test is of compiled kernels on Linux, and this is %s on %s", s.Name(), runtime.GOOS)
	}
}

// The test does what perf does: it notes which files are mapped, and reads their symbols once the process has ended.
func TestKernelsAreNamedForPerf(t *testing.T) {
	needCompiledLinux(t)
	symbols := func(setting string) (names []string) {
		cmd := child("labels", setting)
		output(t, cmd)
		file := fmt.Sprintf("/tmp/perf-%d.map", cmd.Process.Pid)
		defer os.Remove(file)
		lines, _ := os.ReadFile(file)
		for line := range strings.Lines(string(lines)) {
			names = append(names, strings.Fields(line)[2])
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	line, _ := axpy(nil, "", grain.View1[int]{}, grain.View1[int]{})
	var want []string
	for _, label := range []string{"", "step_0_", "step_1_", "step_2_", "step_3_"} { // later labels share the first
		want = append(want, fmt.Sprintf("grain_%sprofile_test_go_%d", label, line))
	}
	if got := symbols("GRAIN_PROFILE=names"); !slices.Equal(got, want) {
		t.Errorf("the symbols are %v, want %v", got, want)
	}
	if got := symbols("GRAIN_PROFILE=0"); len(got) > 0 {
		t.Errorf("without profiling, the symbols are %v", got)
	}
}

// A label's text is in a profile only if some sample has it.
func TestKernelsAreNamedForPprofUnasked(t *testing.T) {
	needCompiledLinux(t)
	samples := sure(io.ReadAll(sure(gzip.NewReader(strings.NewReader(output(t, child("sampled", "GRAIN_SPACE=threads:2")))))))
	if want := "grain_sampled_profile_test_go_"; !strings.Contains(string(samples), want) {
		t.Errorf("no sample has the label %s", want)
	}
}

// A library that prints its calls stands in for NVIDIA's. Its stack of ranges is the thread's own, as NVIDIA's is.
func TestNVTX(t *testing.T) {
	needCompiledLinux(t)
	dir := t.TempDir()
	build := exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(dir, "libnvtx3interop.so.1"), "testdata/nvtx.c")
	if build.Err != nil {
		testenv.Missing(t, "%v", build.Err)
	}
	output(t, build)
	out := output(t, child("work", "NVTX_INJECTION64_PATH=tool.so", "LD_LIBRARY_PATH="+dir))
	out = regexp.MustCompile(`(?s)push compile .*?pop 0\n`).ReplaceAllString(out, "")
	want := "push copy host to x\npop 0\n"
	for id := 1; id <= 3; id++ {
		want += fmt.Sprintf("start step\npush axpy\npop 0\nend %d\n", id)
	}
	if want += "push " + strings.ReplaceAll(hostile, "\x00", " ") + "\npop 0\n"; out != want {
		t.Errorf("the calls are\n%q\nwant\n%q", out, want)
	}
}
