package spoiling

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain"
)

// A model is what one stream should do about failures, in plain Go. A failure is known by its kernel's label.
type model struct {
	host     bool
	values   []int
	spoiler  []string // of each view
	first    string   // what the next wait returns
	reported map[string]bool
}

// work is a launch or a copy that reads some views and sets another, unless it fails. It returns what the call does.
func (m *model) work(reads []int, to, value int, failure string) string {
	for _, from := range reads {
		if f := m.spoiler[from]; m.reported[f] {
			m.spoiler[to] = f
			for _, from := range reads {
				if m.spoiler[from] == f {
					m.spoiler[from] = ""
				}
			}
			return f
		}
	}
	for _, v := range append(reads, to) {
		if f := m.spoiler[v]; f != "" && !m.reported[f] {
			m.spoiler[to] = f
			return ""
		}
	}
	if m.spoiler[to] = failure; failure == "" {
		m.values[to] = value
		return ""
	}
	if m.reported[failure] = m.host; m.host {
		return failure
	}
	if m.first == "" {
		m.first = failure
	}
	return ""
}

func (m *model) wait() (failure string) {
	for f := range m.reported {
		m.reported[f] = true
	}
	failure, m.first = m.first, ""
	return failure
}

func (m *model) download(from int) (failure string) {
	if failure = m.spoiler[from]; !m.reported[failure] {
		failure = m.wait()
	}
	if m.spoiler[from] == failure {
		m.spoiler[from] = ""
	}
	return failure
}

func TestRandomWorkFollowsTheModel(t *testing.T) {
	const views, steps = 8, 3000
	compiled(t, func(t *testing.T, s *grain.Space) {
		random := rand.New(rand.NewPCG(5, 5))
		m := model{host: s.IsHost(), values: make([]int, views), spoiler: make([]string, views), reported: map[string]bool{}}
		all := zeros(s, "all", views/2) // half of the views are parts of one
		var v [views]vector
		for i := range v {
			if v[i] = zeros(s, "v", 1); i < all.Len() {
				v[i] = all.Slice(0, i, i+1)
			}
		}
		for step := range steps {
			var err error
			var want string
			to, from := random.IntN(views), random.IntN(views)
			switch choice := random.IntN(20); {
			case choice == 0 && m.first == "": // which of two unreported failures skips a launch is left open
				label := fmt.Sprint("step ", step)
				err, want = set(s, label, v[to], 0, true), m.work(nil, to, 0, label)
			case choice < 4:
				err, want = set(s, "set", v[to], step, false), m.work(nil, to, step, "")
			case choice < 5:
				err, want = grain.Fill(s, v[to], step), m.work(nil, to, step, "")
			case choice < 6:
				err, want = grain.Copy(s, v[to], grain.Wrap1([]int{step})), m.work(nil, to, step, "")
			case choice < 17:
				err, want = next(s, v[to], v[from]), m.work([]int{from}, to, m.values[from]+1, "")
			case choice < 18:
				err, want = s.Fence(), m.wait()
			default:
				var got []int
				got, err = v[from].Download()
				if want = m.download(from); err == nil && got[0] != m.values[from] {
					t.Fatalf("step %d: view %d holds %d, want %d", step, from, got[0], m.values[from])
				}
			}
			if e, _ := errors.AsType[*grain.KernelError](err); (err == nil) != (want == "") || err != nil && (e == nil || e.Kernel != want) {
				t.Fatalf("step %d: got %v, want the failure %q", step, err, want)
			}
		}
		if err := s.Fence(); (err == nil) != (m.wait() == "") {
			t.Errorf("the last wait returns %v", err)
		}
	})
}
