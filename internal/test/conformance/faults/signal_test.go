//go:build long && unix

package faults

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
	"testing"
	"time"

	"github.com/grainhpc/grain"
)

const multiplier, increment, walkers = 6364136223846793005, 1442695040888963407, 96

// walk takes so many steps of a linear congruential generator from each of some seeds, and adds up where they end.
func walk(s *grain.Space, steps int) (uint64, error) {
	return grain.Reduce(s, grain.Range(0, walkers), grain.Sum[uint64](), func(i int) uint64 {
		x := uint64(i)
		for range steps {
			x = x*multiplier + increment
		}
		return x
	})
}

// walked is what walk gives for 2^doublings steps, by squaring the step.
func walked(doublings int) uint64 {
	var a, c uint64 = multiplier, increment
	for range doublings {
		a, c = a*a, a*c+c
	}
	return a*uint64(series(0, walkers)) + c*walkers
}

func TestProfilerAndSignals(t *testing.T) {
	each(t, backEnds, func(t *testing.T, name string) {
		isolate(t, func() {
			s := open(t, name)
			must(t, pprof.StartCPUProfile(io.Discard))
			defer pprof.StopCPUProfile()
			received := make(chan os.Signal, 40)
			signal.Notify(received, syscall.SIGUSR1)
			go func() {
				for t.Context().Err() == nil {
					for _, sig := range []syscall.Signal{syscall.SIGPROF, syscall.SIGURG, syscall.SIGUSR1} {
						syscall.Kill(os.Getpid(), sig)
						time.Sleep(100 * time.Microsecond)
					}
				}
			}()
			// The first launch is compiled amid the signals. The others are counted.
			for i := 0; i < 2 || len(received) < cap(received); i++ {
				const doublings = 20
				if got, err := walk(s, 1<<doublings); err != nil || got != walked(doublings) {
					t.Fatalf("got %d, %v; want %d", got, err, walked(doublings))
				}
				for i == 0 && len(received) > 0 {
					<-received
				}
			}
		})
	})
}

// Ctrl-C ends a program whose kernel never would, or reaches the program's own handler.
func TestInterrupt(t *testing.T) {
	// A shell's background job ignores the signal, and children inherit that, but not a handler.
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	each(t, backEnds, func(t *testing.T, name string) {
		each(t, []string{"default", "handled"}, func(t *testing.T, how string) {
			if isChild() {
				interrupt(t, open(t, name), how == "handled")
			}
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			out, err := child(ctx, t).CombinedOutput()
			if !bytes.Contains(out, []byte("interrupting")) {
				adopt(t, out, err)
			}
			failsWith(t, err, map[string]string{"default": "signal: interrupt", "handled": "exit status 42"}[how])
		})
	})
}

// interrupt does not return.
func interrupt(t *testing.T, s *grain.Space, handle bool) {
	handler := make(chan os.Signal, 1)
	if signal.Reset(os.Interrupt); handle {
		signal.Notify(handler, os.Interrupt)
	}
	_, err := walk(s, 1<<16)
	must(t, err)
	ended := make(chan error)
	go func() {
		_, err := walk(s, 1<<62)
		ended <- err
	}()
	time.Sleep(100 * time.Millisecond) // for the kernel to start; the outcome is the same if it has not
	fmt.Println("interrupting")
	must(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
	select {
	case <-handler:
		os.Exit(42)
	case err := <-ended:
		t.Fatalf("the kernel ended, with %v", err)
	}
}
