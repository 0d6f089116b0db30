// Package dual keeps the two sides of a dual view alike: a block on a device, and a block on the host.
package dual

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/stream"
)

// A pair is the [memory.Proxy] of both sides. It copies the whole of one to the other
// just before the stale one is touched, even by a write, since that may leave some elements as they were.
//
// Launches hold their stream when they take mu. So mu is never held while a stream is waited for.
type pair struct {
	device, host capture.Span
	root         *stream.Stream

	newer atomic.Int32 // changed under mu

	mu     sync.Mutex
	users  map[memory.Stream]bool // those that may have work queued on the device's block, and whether it writes
	writes int                    // how many have been announced on the device
}

// Which block of a pair is the newer. Each value lets the host do more than the one before it.
const (
	deviceIsNewer int32 = iota
	neitherIsNewer
	hostIsNewer
)

// Pair joins two whole blocks that nothing else has seen, and that are alike once the work on s is done.
// The root is a stream of the same device that is open for as long as the device is.
func Pair(s, root *stream.Stream, device, host capture.Span) {
	p := &pair{device: device, host: host, root: root, users: map[memory.Stream]bool{s: false}}
	p.newer.Store(neitherIsNewer)
	device.Block.Proxy, host.Block.Proxy = p, p
}

func (p *pair) Touch(s memory.Stream, b *memory.Block, write bool) error {
	if b == p.host.Block {
		// A failure stays with its stream, and the ledger keeps the work from what that spoiled.
		return p.refresh(write, false)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.newer.Load() == hostIsNewer {
		// The copy is made whatever has failed on s, and waited for, since other streams may rely on it at once.
		if err := s.Transfer(b.Label, p.device.Data, p.host.Data, p.host.Bytes, backend.ToDevice); err != nil {
			return err
		}
		p.newer.Store(neitherIsNewer)
	}
	wrote, known := p.users[s]
	if !known {
		maps.DeleteFunc(p.users, func(user memory.Stream, _ bool) bool { return user.SeenClosed() })
	}
	if p.users[s] = wrote || write; write {
		p.writes++
		p.newer.Store(deviceIsNewer)
	}
	return nil
}

// Account keeps the account of both blocks on the device's.
func (p *pair) Account(b *memory.Block, a ledger.Access) ledger.Access {
	if b == p.host.Block {
		shift := uintptr(p.device.Data) - uintptr(p.host.Data)
		a.Marks, a.Lo, a.Hi = &p.device.Block.Marks, a.Lo+shift, a.Hi+shift
		a.Gaps = a.Gaps.Moved(a.Lo)
	}
	return a
}

// Refresh makes b, the host's side of a dual view, ready for host code to read or to write.
// It returns the failure of work that should have written the view. The caller holds no stream of the device.
func Refresh(b *memory.Block, write bool) (err error) {
	if b == nil {
		return nil
	}
	if p, ok := b.Proxy.(*pair); ok {
		b, err = p.device.Block, p.refresh(write, true)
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
func (p *pair) refresh(write, reports bool) error {
	need := neitherIsNewer
	if write {
		need = hostIsNewer
	}
	for p.newer.Load() < need {
		p.mu.Lock()
		users, writes := maps.Clone(p.users), p.writes
		p.mu.Unlock()
		for user, wrote := range users {
			// After a write here the device's block will be replaced, perhaps by another stream than one that is reading it.
			if wrote || write {
				if err := user.Await(wrote && reports); err != nil {
					return stream.Acknowledge(stream.Use{Span: p.device, Reads: true}, err)
				}
			}
		}
		if err := p.fetch(need, writes); err != nil {
			return err
		}
	}
	return p.device.Block.Check(p.root.Arena)
}

// fetch brings the host's block up to date, unless more writes have been announced than were waited for.
func (p *pair) fetch(need int32, writes int) error {
	open := p.root.Begin()
	if open == nil {
		defer p.root.End()
	}
	if err := p.device.Block.Check(p.root.Arena); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if open != nil || p.writes != writes {
		return open
	}
	if p.newer.Load() == deviceIsNewer {
		if err := p.root.Transfer(p.device.Block.Label, p.host.Data, p.device.Data, p.host.Bytes, backend.ToHost); err != nil {
			return err
		}
	}
	for user := range p.users {
		p.users[user] = false
	}
	p.newer.Store(max(p.newer.Load(), need))
	return nil
}
