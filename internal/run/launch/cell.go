package launch

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/emit"
)

// A cell is where a launch or a replay leaves its outcome. It is the [ledger.Witness] of that work.
//
// The first thread to fail claims a status word on the device, which the launches that are gated on the cell read, and fills in a
// record in pinned memory. The host reads the record when it next waits, so a launch that succeeds costs no copy.
type cell struct {
	pool           *cellPool
	page           *cellPage
	status, record unsafe.Pointer // as kernels address them
	seen           *emit.Record   // the record, or the host's copy of it

	launches []fallible // by the number that a record gives, from 1
	views    []viewLabel
	recorded bool // it belongs to a recording

	// Guarded by the pool's mu.
	holds int
	dirty bool // the status or the record may not be zero
}

// A cellPage is the memory of several cells.
type cellPage struct {
	records unsafe.Pointer
	copied  *[cellsInPage]emit.Record // if the host cannot address the records
	stale   bool                      // a record may have changed since it was copied
}

const (
	cellsInPage = 64
	statusSize  = 4
	recordSize  = int(unsafe.Sizeof(emit.Record{}))
)

// A cellPool has the cells of one stream. Other streams' work may be gated on them, so their memory stays
// until the device is closed, and a stream that is closed leaves its pool to the next that is opened.
type cellPool struct {
	checker backend.Checker // if the device is one
	pages   []*cellPage     // used by the stream's holder

	mu   sync.Mutex
	idle []*cell
}

// newCell returns a cell that the caller holds, which is clear for the next work on s.
func (s *Stream) newCell() (*cell, error) {
	c := s.cells.take()
	if c == nil {
		if err := s.addCells(); err != nil {
			return nil, err
		}
		c = s.cells.take()
	}
	if _, err := s.clearCell(c); err != nil {
		c.Release(true)
		return nil, err
	}
	return c, nil
}

func (p *cellPool) take() (c *cell) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
		c.holds = 1
	}
	return c
}

func (s *Stream) addCells() error {
	statuses, records := buffer{}, buffer{pinned: true}
	_, err := s.grow(&statuses, cellsInPage*statusSize)
	if err == nil {
		_, err = s.grow(&records, cellsInPage*recordSize)
	}
	if err == nil {
		err = cmp.Or(s.queue.Zero(statuses.p, statuses.size), s.clearPinned(records.p, records.size))
	}
	if err != nil {
		statuses.release(s.arena.Device)
		records.release(s.arena.Device)
		return err
	}
	page, seen := &cellPage{records: records.p}, (*[cellsInPage]emit.Record)(nil)
	if s.info.Unmapped {
		page.copied = new([cellsInPage]emit.Record)
		seen = page.copied
	} else {
		seen = (*[cellsInPage]emit.Record)(records.p)
	}
	p := s.cells
	p.pages = append(p.pages, page)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range seen {
		p.idle = append(p.idle, &cell{
			pool: p, page: page, seen: &seen[i],
			status: unsafe.Add(statuses.p, i*statusSize), record: unsafe.Add(records.p, i*recordSize),
		})
	}
	return nil
}

// clearCell makes c, which no queued work uses, ready for the next work on s. It reports whether c was dirty.
func (s *Stream) clearCell(c *cell) (dirty bool, err error) {
	c.page.stale = true
	c.pool.mu.Lock()
	dirty, c.dirty = c.dirty, false
	c.pool.mu.Unlock()
	if dirty {
		err = cmp.Or(s.queue.Zero(c.status, statusSize), s.clearPinned(c.record, recordSize))
	}
	return dirty, err
}

func (s *Stream) clearPinned(p unsafe.Pointer, n int) error {
	if s.info.Unmapped {
		return s.queue.Zero(p, n)
	}
	clear(unsafe.Slice((*byte)(p), n))
	return nil
}

// fetchRecords lets the host see the records of the work on s, which has finished.
func (s *Stream) fetchRecords() error {
	for _, page := range s.cells.pages {
		if page.stale && page.copied != nil {
			if err := s.queue.Copy(unsafe.Pointer(page.copied), page.records, cellsInPage*recordSize, backend.ToHost); err != nil {
				return err
			}
			page.stale = false
		}
	}
	return nil
}

// header returns that of a launch which reports to c under a number.
func (c *cell) header(number int) emit.Header {
	return emit.Header{Status: uintptr(c.status), Record: uintptr(c.record), Launch: uint32(number)}
}

func (c *cell) failed() bool { return c.seen.Launch != 0 }

// Outcome implements [ledger.Witness]. The steps of a recording are its launches that can fail, from 1.
func (c *cell) Outcome() (step uint32, err error) {
	if !c.failed() {
		return 0, nil
	}
	if c.recorded {
		step = c.seen.Launch
	}
	if checker := c.pool.checker; checker != nil {
		if e := checker.Hazard(uintptr(c.status)); e != nil {
			return step, e
		}
	}
	return step, c.launches[c.seen.Launch-1].describe(c.seen, c.views)
}

// Shared implements [ledger.Witness]. The next replay uses a recording's cell again, whatever other streams still have queued.
func (c *cell) Shared() bool { return !c.recorded }

// soil notes that the work of c has failed.
func (c *cell) soil() {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.dirty = true
}

// hold adds a holder of c.
func (c *cell) hold() {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.holds++
}

// heldTwice reports whether anything holds c besides the caller.
func (c *cell) heldTwice() bool {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	return c.holds > 1
}

// Release gives up a hold on c, whose work may have failed or been skipped. It implements [ledger.Witness].
func (c *cell) Release(spoiled bool) {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	c.dirty = c.dirty || spoiled
	if c.holds--; c.holds == 0 {
		clear(c.launches)
		clear(c.views)
		c.launches, c.views, c.recorded = c.launches[:0], c.views[:0], false
		p.idle = append(p.idle, c)
	}
}

// spareCells holds the pools of a device's closed streams.
type spareCells struct {
	mu    sync.Mutex
	pools []*cellPool
}

func (all *spareCells) take(d backend.Device) (p *cellPool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if last := len(all.pools) - 1; last >= 0 {
		p, all.pools = all.pools[last], all.pools[:last]
		return p
	}
	checker, _ := d.(backend.Checker)
	return &cellPool{checker: checker}
}

func (all *spareCells) put(p *cellPool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.pools = append(all.pools, p)
}
