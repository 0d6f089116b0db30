//go:build linux

package jit

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

// The test process dies if the handler has lost its flags.
func TestSignalsSurviveNVRTC(t *testing.T) {
	n, err := FindNVRTC(NewestNVRTC)
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGTERM, syscall.SIGINT)
	defer signal.Stop(caught)
	if _, err := n.Compile(new(Cache), "sm_90", `extern "C" __global__ void k() {}`); err != nil {
		t.Fatal(err)
	}
	for _, want := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		if err := syscall.Kill(os.Getpid(), want); err != nil {
			t.Fatal(err)
		}
		if got := <-caught; got != want {
			t.Errorf("caught %v, want %v", got, want)
		}
	}
}
