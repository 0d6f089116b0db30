package vk

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

// A C compiler checks each constant, and the place and size of each field, against Khronos's header.
func TestDeclarationsMatchTheHeader(t *testing.T) {
	include := filepath.Join(cmp.Or(os.Getenv("VULKAN_SDK"), "/usr"), "include")
	if _, err := os.Stat(filepath.Join(include, "vulkan", "vulkan_core.h")); err != nil {
		testenv.Missing(t, "$VULKAN_SDK has no header: %v", err)
	}
	cc, err := exec.LookPath("cc")
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	var source strings.Builder
	source.WriteString("#include <stdio.h>\n#include <string.h>\n#include <vulkan/vulkan_core.h>\n#define FIELD(T, f) (offsetof(T, f) << 16 | sizeof(((T *)0)->f))\n")
	source.WriteString("int main(void) {\nint wrong = 0;\n")
	for expression, value := range facts {
		differs := "%s != %d"
		if _, ok := value.(string); ok {
			differs = "strcmp(%s, %q)"
		}
		fmt.Fprintf(&source, "if (%s) wrong = 1, puts(%q);\n", fmt.Sprintf(differs, expression, value), expression)
	}
	for _, c := range commands {
		fmt.Fprintf(&source, "PFN_%s a_%[1]s;\n", c.Name)
	}
	source.WriteString("return wrong;\n}\n")
	program := filepath.Join(t.TempDir(), "facts")
	cmd := exec.Command(cc, "-o", program, "-I", include, "-x", "c", "-")
	cmd.Stdin = strings.NewReader(source.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := exec.Command(program).CombinedOutput(); err != nil {
		t.Errorf("%v: these differ from the header:\n%s", err, out)
	}
}
