package native

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

// Under Go 1.26, about one probe in 7,000 fails here.
func TestSelfTestWhileTheWorldKeepsStopping(t *testing.T) {
	needMachineCode(t)
	var stopper sync.WaitGroup
	var done atomic.Bool
	defer stopper.Wait()
	defer done.Store(true)
	stopper.Go(func() {
		for stats := new(runtime.MemStats); !done.Load(); runtime.Gosched() {
			runtime.ReadMemStats(stats)
		}
	})
	rounds := 100
	if testenv.IsLong() {
		rounds = 10_000
	}
	for range rounds {
		must(t, stopsTheWorld())
	}
}
