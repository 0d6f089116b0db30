package tune

import (
	"errors"
	"testing"
	"time"
)

// A device is a stopwatch whose launches take the time that cost gives, and end once lag more have been queued.
type device struct {
	*Tuner
	cost          func(c Changes) time.Duration
	lag, behind   int
	now, from, to time.Duration
	launches      map[Changes]int
}

func newDevice(lag int, cost func(Changes) time.Duration) *device {
	d := &device{cost: cost, lag: lag, launches: map[Changes]int{}}
	d.Tuner = New(d)
	return d
}

func (d *device) StartTiming() error             { d.from = d.now; return nil }
func (d *device) StopTiming() error              { d.to, d.behind = d.now, d.lag; return nil }
func (d *device) Elapsed() (time.Duration, bool) { return d.to - d.from, d.behind <= 0 }

// run makes n launches of a kernel with three changes, and returns those of the last.
func (d *device) run(t *testing.T, n int) (last Changes) {
	for range n {
		var sample Sample
		last, sample = d.Choose(1, 1000, 3)
		err := d.Time(sample, func() error {
			d.now += d.cost(last)
			d.launches[last]++
			d.behind--
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return last
}

// The first change gains, the second loses, and the third gains too little.
func mixed(c Changes) time.Duration {
	took := 10 * time.Millisecond
	for i, percent := range [...]time.Duration{80, 150, 99} {
		if c.Has(i) {
			took = took * percent / 100
		}
	}
	return took
}

func TestOnlyClearGainsAreKept(t *testing.T) {
	for _, lag := range []int{0, 50} {
		d := newDevice(lag, mixed)
		if got := d.run(t, 3000); got != 1 {
			t.Errorf("with a queue of %d, the changes are %03b, want 001", lag, got)
		}
		if d.launches[0b011] != 2 || d.launches[0b101] != 2 {
			t.Errorf("with a queue of %d, the launches were %v: want two of each loser", lag, d.launches)
		}
	}
}

func TestAShortProgramTriesNothing(t *testing.T) {
	d := newDevice(0, mixed)
	if d.run(t, int(price/mixed(0))-1); len(d.launches) != 1 {
		t.Errorf("the launches were %v", d.launches)
	}
}

func TestOneSlowLaunchDoesNotPay(t *testing.T) {
	var d *device
	d = newDevice(0, func(c Changes) time.Duration {
		if d.launches[0] == untimed {
			return price
		}
		return mixed(c)
	})
	if d.run(t, 100); len(d.launches) != 1 {
		t.Errorf("the launches were %v", d.launches)
	}
}

func TestALaunchThatFailsIsNoSample(t *testing.T) {
	d, refusal := newDevice(0, mixed), errors.New("refused")
	for range 1000 {
		changes, sample := d.Choose(1, 1000, 3)
		if err := d.Time(sample, func() error { return refusal }); err != refusal || changes != 0 {
			t.Fatalf("got the changes %03b and the error %v", changes, err)
		}
	}
	if got := d.run(t, 3000); got != 1 {
		t.Errorf("afterwards the changes are %03b, want 001", got)
	}
}
