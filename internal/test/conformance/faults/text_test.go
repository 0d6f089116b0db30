//go:build long && unix

package faults

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// awkward has what ends a string, a comment or a line in C, and what a shell or fmt would act on.
const awkward = "MARK \"'*/ // ??/\\\n#error MARK\n%d %s %! $HOME `x` ; \x00 \xff \u202e 世"

func TestTextStaysText(t *testing.T) { graintest.Run(t, textStaysText) }

func textStaysText(t *testing.T, s *grain.Space) {
	v, err := grain.NewView1[int](s, awkward, len(awkward))
	must(t, err)
	run := func(mode int) *grain.KernelError {
		t.Helper()
		err := errors.Join(grain.For(s, v.Range().Label(awkward), func(i int) { misnamed(v, i, mode) }), s.Fence())
		failure, _ := errors.AsType[*grain.KernelError](err)
		if (err == nil) != (mode == 0) || err != nil && (failure == nil || failure.Kernel != awkward) {
			t.Fatalf("mode %d: got %q", mode, err)
		}
		return failure
	}

	run(0)
	want := make([]int, len(awkward))
	for i := range want {
		want[i] = int(awkward[i]) + 11*i + 55
	}
	graintest.Equal(t, v, grain.Wrap1(want))

	if e := run(1); e.View != awkward || e.Line != 105 || !strings.HasSuffix(e.File, "/MARK \"'* ??\\ #error %d $HOME 世.y") {
		t.Errorf("a bad index gave %#v", e)
	}
	if e := run(2); e.Reason != "panic: "+awkward {
		t.Errorf("a panic gave %#v", e)
	}
	if e := run(3); !strings.HasPrefix(e.Reason, "interface conversion") || strings.Contains(e.Reason, "%!") {
		t.Errorf("a type assertion gave %#v", e)
	}
}

// No text reaches the compiler, which also works from and into folders with awkward names.
func TestCompilerSeesNoText(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a \"'$HOME;`x` -o,%d\\ 世")
	must(t, os.Mkdir(dir, 0o700))
	script := spyOnCompiler(t, dir, `echo "$@" >> "$0.seen"; tee -a "$0.seen" > "$0.$$"; exec < "$0.$$"`)
	t.Setenv("TMPDIR", dir)
	textStaysText(t, open(t, "check"))
	seen, err := os.ReadFile(script + ".seen")
	must(t, err)
	if text := string(seen); !strings.Contains(text, "grain_kernel") || strings.Contains(text, "MARK") {
		t.Errorf("the compiler saw:\n%s", text)
	}
}

type tagged = struct {
	n int `text:"MARK %d %d %d %d %d %s"`
}

// misnamed has variables with the names of C's keywords, and of what the generated source declares.
//
//line /MARK "'* ??\ #error %d $HOME 世.y:100
func misnamed(v grain.View1[int], i, mode int) {
	var boxed any = i
	switch mode {
	case 1:
		i += v.Len()
		v.Set(i, 0)
	case 2:
		panic(awkward)
	case 3:
		v.Set(i, boxed.(tagged).n)
	}
	while, double, asm, status, NULL, __LINE__, threadIdx, u64, 世, v_1, 世1 := i, i+1, i+2, i+3, i+4, i+5, i+6, i+7, i+8, i+9, i+10
	v.Set(i, int(awkward[i])+while+double+asm+status+NULL+__LINE__+threadIdx+u64+世+v_1+世1)
}
