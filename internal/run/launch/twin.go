package launch

import (
	"maps"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A Twin keeps two blocks alike, one on a device and one on the host. It copies the whole of one to the other
// just before the stale one is touched, even by a write, since that may leave some elements as they were.
//
// Launches hold their stream when they take mu. So mu is never held while a stream is waited for.
type Twin struct {
	device, host capture.Span
	root         *Stream

	newer atomic.Int32 // changed under mu

	mu     sync.Mutex
	users  map[*Stream]bool // those that may have work queued on the device's block, and whether it writes
	writes int              // how many have been announced on the device
}

// Which block of a twin is the newer. Each value lets the host do more than the one before it.
const (
	deviceIsNewer int32 = iota
	neitherIsNewer
	hostIsNewer
)

// Pair makes twins of two whole blocks that nothing else has seen, and that are alike once the work on s is done.
// The root is a stream of the same device that is open for as long as the device is.
func (s *Stream) Pair(root *Stream, device, host capture.Span) {
	t := &Twin{device: device, host: host, root: root, users: map[*Stream]bool{s: false}}
	t.newer.Store(neitherIsNewer)
	device.Block.Watcher, host.Block.Watcher = t, t
}

func (t *Twin) touch(s *Stream, b *memory.Block, write bool) error {
	if b == t.host.Block {
		// A failure stays with its stream, and the ledger keeps the work from what that spoiled.
		return t.refresh(write, false)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.newer.Load() == hostIsNewer {
		// The copy is made whatever has failed on s, and waited for, since other streams may rely on it at once.
		if err := s.copyNamed(b.Label, t.device.Data, t.host.Data, t.host.Bytes, backend.ToDevice); err != nil {
			return err
		}
		if err := s.queue.Wait(); err != nil {
			return err
		}
		t.newer.Store(neitherIsNewer)
	}
	wrote, known := t.users[s]
	if !known {
		maps.DeleteFunc(t.users, func(user *Stream, _ bool) bool { return user.seenClosed() })
	}
	if t.users[s] = wrote || write; write {
		t.writes++
		t.newer.Store(deviceIsNewer)
	}
	return nil
}

// standsFor keeps the account of both blocks on the device's.
func (t *Twin) standsFor(u Use) Use {
	if u.Block == t.host.Block {
		u.Block, u.Data = t.device.Block, unsafe.Add(t.device.Data, uintptr(u.Data)-uintptr(t.host.Data))
		u.Gaps = u.Gaps.Moved(uintptr(u.Data))
	}
	return u
}

// Refresh makes b, the host's side of a dual view, ready for host code to read or to write.
// It returns the failure of work that should have written the view. The caller holds no stream of the device.
func Refresh(b *memory.Block, write bool) (err error) {
	if b == nil {
		return nil
	}
	if t, ok := b.Watcher.(*Twin); ok {
		b, err = t.device.Block, t.refresh(write, true)
	} else {
		err = b.Check(nil)
	}
	if err != nil || !b.Marks.Any() {
		return err
	}
	return ledger.Host(b.Marks.Whole(write))
}

// refresh makes the host's block ready to be read, or written.
// If it reports, it returns the failure of a stream that was to write the device's.
func (t *Twin) refresh(write, reports bool) error {
	need := neitherIsNewer
	if write {
		need = hostIsNewer
	}
	for t.newer.Load() < need {
		t.mu.Lock()
		users, writes := maps.Clone(t.users), t.writes
		t.mu.Unlock()
		for user, wrote := range users {
			// After a write here the device's block will be replaced, perhaps by another stream than one that is reading it.
			if wrote || write {
				if err := user.awaitUse(wrote && reports); err != nil {
					return Acknowledge(Use{Span: t.device, Reads: true}, err)
				}
			}
		}
		if err := t.fetch(need, writes); err != nil {
			return err
		}
	}
	return t.device.Block.Check(t.root.arena)
}

// fetch brings the host's block up to date, unless more writes have been announced than were waited for.
func (t *Twin) fetch(need int32, writes int) error {
	open := t.root.Begin()
	if open == nil {
		defer t.root.End()
	}
	if err := t.device.Block.Check(t.root.arena); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if open != nil || t.writes != writes {
		return open
	}
	if t.newer.Load() == deviceIsNewer {
		if err := t.root.copyNamed(t.device.Block.Label, t.host.Data, t.device.Data, t.host.Bytes, backend.ToHost); err != nil {
			return err
		}
		if err := t.root.queue.Wait(); err != nil { // only a wait orders the copy before the work of other streams
			return err
		}
	}
	for user := range t.users {
		t.users[user] = false
	}
	t.newer.Store(max(t.newer.Load(), need))
	return nil
}

// awaitUse waits for the work on s, and returns its failure if it reports.
func (s *Stream) awaitUse(reports bool) error {
	if s.Begin() != nil {
		return nil // Close has waited, and returned the failure
	}
	defer s.End()
	if reports {
		return s.Wait()
	}
	return s.drain()
}

// seenClosed reports whether s is closed, if that can be seen without waiting.
func (s *Stream) seenClosed() bool {
	if !s.mu.TryLock() {
		return false
	}
	defer s.mu.Unlock()
	return s.closed
}
