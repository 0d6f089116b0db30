package native

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend/native/nativetest"
)

// labelled returns how many goroutines have a label, by the runtime's own profile of them.
func labelled(t *testing.T, key, value string) (n int) {
	var profile bytes.Buffer
	must(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	for _, record := range strings.Split(profile.String(), "\n\n") {
		if header, _, ok := strings.Cut(record, "\n# labels: {\""+key+"\":\""+value+"\"}"); ok {
			var count int
			_, err := fmt.Sscan(header[strings.LastIndexByte(header, '\n')+1:], &count)
			must(t, err)
			n += count
		}
	}
	return n
}

func TestLabelsLastAsLongAsTheKernel(t *testing.T) {
	p := newPool(t, 3)
	k, words := newKernel(t, nativetest.Relay, nativetest.RelayStack, "grain_relay"), make([]int, 5)
	ended, finish := make(chan error), make(chan struct{})
	defer close(finish)
	go pprof.Do(context.Background(), pprof.Labels("user", t.Name()), func(context.Context) {
		ended <- run(p, launch(k, words, 3))
		<-finish
	})
	eventually(t, "every thread has a group", func() bool { return load(low(&words[0])) == 3 })
	runtime.GC()
	during := labelled(t, LabelKey, "grain_relay")
	store(low(&words[1]), 1)
	must(t, <-ended)
	if after, user := labelled(t, LabelKey, "grain_relay"), labelled(t, "user", t.Name()); during != 3 || after != 0 || user != 1 {
		t.Errorf("%d goroutines had the kernel's label; now %d have, and %d the caller's; want 3, 0 and 1", during, after, user)
	}
}
