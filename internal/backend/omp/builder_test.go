package omp

import (
	"strings"
	"testing"
)

func TestOnlyTarget(t *testing.T) {
	baked := []string{"omp:gfx90a", "omp:gfx942", "omp:sm_90", "sm_80", "x86-64-v3"}
	for like, want := range map[string]string{"sm_70": "sm_90", "x86_64": ""} {
		if got, err := familyOf(like).onlyTarget(baked); got != want || err != nil {
			t.Errorf("the target like %s is %q, want %q; %v", like, got, want, err)
		}
	}
	if _, err := familyOf("gfx90a").onlyTarget(baked); err == nil || !strings.Contains(err.Error(), "both gfx90a and gfx942") {
		t.Errorf("the error for two targets is %v", err)
	}
}
