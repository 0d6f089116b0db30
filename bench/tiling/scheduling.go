package main

import (
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/grainhpc/grain"
)

var scheduledRows = []row{{"small", small}, {"pointwise", pointwise}, {"fdtd", fdtd}, {"heat", heat}, {"irregular", irregular}}

// runScheduling measures grain.Record itself, on about 1,000 launches and then ten times as many, up to most.
func runScheduling(out io.Writer, space *grain.Space, elements, most int) error {
	fmt.Fprintf(out, "%-12s %10s %12s %12s   on %s\n", "", "launches", "record, ms", "kept, MB", space.Name())
	for _, row := range scheduledRows {
		if err := scheduleRow(out, space, row, elements, most); err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	return nil
}

func scheduleRow(out io.Writer, space *grain.Space, row row, elements, most int) error {
	q, err := row.make(space, elements)
	if err != nil {
		return err
	}
	defer q.free()
	if _, _, err := measureRecord(space, q, 1); err != nil { // compiles the kernels
		return err
	}
	for launches := min(1000, most); launches <= most; launches *= 10 {
		repeats := (launches + q.count - 1) / q.count
		took, kept, err := measureRecord(space, q, repeats)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%-12s %10d %12.1f %12.1f\n", row.name, repeats*q.count, 1e3*took.Seconds(), float64(kept)/1e6)
	}
	return nil
}

// measureRecord returns the time that it takes to record a sequence some times over, and the bytes of Go's heap that the recording keeps.
func measureRecord(space *grain.Space, q sequence, repeats int) (took time.Duration, kept int, err error) {
	before, start := liveBytes(), time.Now()
	recording, err := grain.Record(space, func(s *grain.Space) (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			err = q.launch(s)
		}
		return err
	})
	if took = time.Since(start); err != nil {
		return 0, 0, err
	}
	defer recording.Free()
	return took, liveBytes() - before, nil
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // for what cleanups have let go of
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
