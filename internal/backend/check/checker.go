package check

import (
	"embed"
	"errors"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/jit"
)

//go:embed checker
var files embed.FS

// checkerSource joins the checker's files, each of which uses only those before it.
func checkerSource() string {
	var b strings.Builder
	for _, name := range []string{"past", "shadow", "polls", "state", "order", "access", "laws", "job"} {
		if name == "state" {
			b.WriteString(backend.StrictHeader)
		}
		text, _ := files.ReadFile("checker/" + name + ".c")
		b.Write(text)
	}
	return b.String()
}

// These mirror the checker's constants and structs.
const (
	mostSpans  = 32
	pageBytes  = 1 << 10
	mostSites  = 1 << 20
	termCount  = 15
	mostJudged = 2 << 10
)

type owner uintptr

const (
	nobody owner = iota
	ofDevice
	ofHost
)

// A past is the set of times that happen before a queue's next work, or before the host's next call.
type past struct {
	count uint64
	spans [mostSpans + 1][2]uint64
}

type job struct {
	stream    *past
	report    *report
	firstSite int
}

// A checker is the C half of a device. One goroutine uses it at a time.
type checker struct {
	library ffi.Library
	state   uintptr
	host    past
	job     job
	report  report

	open, free, assign, owner, learn, launch, copy ffi.Func
}

func newChecker(cc *jit.CC, cache *jit.Cache) (*checker, error) {
	image, err := cc.Compile(cache, checkerSource())
	if err != nil {
		return nil, err
	}
	c := new(checker)
	if c.library, err = ffi.Load(image); err != nil {
		return nil, err
	}
	for name, f := range map[string]*ffi.Func{
		"grain_open": &c.open, "grain_close": &c.free, "grain_assign": &c.assign, "grain_owner": &c.owner,
		"grain_learn": &c.learn, "grain_launch": &c.launch, "grain_copy": &c.copy,
	} {
		if *f, err = c.library.Func(name); err != nil {
			return nil, errors.Join(err, c.library.Close())
		}
	}
	if c.state = c.open.Call(); c.state == 0 {
		return nil, errors.Join(backend.ErrOutOfMemory, c.library.Close())
	}
	return c, nil
}

func (c *checker) close() error {
	c.free.Call(c.state)
	return c.library.Close()
}

// give hands whole pages to an owner, and reports whether there was memory to note that.
func (c *checker) give(at uintptr, bytes int, to owner) bool {
	return c.assign.Call(c.state, at, uintptr(bytes), uintptr(to)) != 0
}

func (c *checker) ownerOf(at uintptr) owner { return owner(c.owner.Call(c.state, at)) }

// teach adds all of from to p.
func (c *checker) teach(p, from *past) {
	if p != from {
		c.learn.Call(uintptr(unsafe.Pointer(p)), uintptr(unsafe.Pointer(from)))
	}
}

// begin returns the address of the next job of a queue, which comes after all that the host has waited for.
func (c *checker) begin(stream *past, firstSite int) uintptr {
	c.teach(stream, &c.host)
	c.job = job{stream, &c.report, firstSite}
	return uintptr(unsafe.Pointer(&c.job))
}
