package vulkan

import (
	_ "embed"
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// A rig is the first device, with a queue.
type rig struct {
	*device
	t testing.TB
	q *queue
}

// newRig adds some words to the settings.
func newRig(t testing.TB, words ...string) *rig {
	t.Setenv(settingsVariable, os.Getenv(settingsVariable)+" "+strings.Join(words, " "))
	if n, err := Count(); n == 0 {
		testenv.Missing(t, "no Vulkan device: %v", err)
	}
	d, err := Open(0)
	must(t, err)
	r := &rig{device: d.(*device), t: t}
	t.Cleanup(func() {
		if err := d.Close(); err != nil && r.loss() == nil {
			t.Error(err)
		}
	})
	r.q = r.newQueue()
	return r
}

func (r *rig) newQueue() *queue {
	q, err := r.NewQueue()
	must(r.t, err)
	return q.(*queue)
}

// zeroed returns n bytes of the device's memory, which are being cleared on the rig's queue.
func (r *rig) zeroed(n int) unsafe.Pointer {
	p, err := r.Alloc(n)
	must(r.t, err)
	must(r.t, r.q.Zero(p, n))
	return p
}

// wantWords checks that there are n words of one value at p.
func (r *rig) wantWords(q *queue, p unsafe.Pointer, n int, want uint32) {
	r.t.Helper()
	words := make([]uint32, n)
	must(r.t, q.Copy(unsafe.Pointer(&words[0]), p, 4*n, backend.ToHost))
	for i, w := range words {
		if w != want {
			r.t.Fatalf("word %d of %d is %d, want %d", i, n, w, want)
		}
	}
}

const stepData = 7

// The module is kept assembled, so that a GPU's machine needs no tools.
//
//go:generate $VULKAN_SDK/bin/spirv-as --target-env vulkan1.3 -o testdata/step.spv testdata/step.spvasm
//go:embed testdata/step.spv
var stepModule string

var stepProgram = backend.Program{Text: stepModule, Data: string([]byte{stepData, 0, 0, 0})}

// dry returns the dry device of a target.
func dry(t testing.TB, target string) backend.Device {
	d, err := Dry(target)
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	return d
}

// step returns the kernel of testdata/step.spvasm.
func (r *rig) step() backend.Kernel {
	k, err := r.Compile(stepProgram)
	must(r.t, err)
	return k
}

func stepArgs(words unsafe.Pointer, add int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(uintptr(words))), uint32(add))
}

// stepped returns what that kernel makes of a word.
func stepped(w uint32, g backend.Grid, add int) uint32 {
	return 3*w + uint32(add+g.Groups+stepData+max((g.Shared+15)&^15, 16))
}

var small = backend.Grid{Groups: 4, Threads: 64}

const smallWords = 4 * 64
