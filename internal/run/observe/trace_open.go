package observe

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// traces holds the files of this process, by the setting that named them. They stay open and locked until it ends,
// so that a later space adds to the file, and another process keeps off it.
var traces = struct {
	sync.Mutex
	files map[string]*traceFile
}{files: map[string]*traceFile{}}

var errLocked = errors.New("another process is writing it")

// openTrace returns the trace that $GRAIN_TRACE names. No two processes share a file, since locks and appends
// are slow or unsound on a cluster's file systems: an MPI rank other than 0 adds its number to the name,
// and a process that finds the file in use adds its own.
func openTrace(setting string) (*traceFile, error) {
	traces.Lock()
	defer traces.Unlock()
	if t := traces.files[setting]; t != nil {
		return t, nil
	}
	name := setting
	if n, _ := rank(); n > 0 {
		name = withSuffix(name, fmt.Sprint("rank", n))
	}
	f, err := create(name)
	if errors.Is(err, errLocked) {
		f, err = create(withSuffix(name, fmt.Sprint("pid", os.Getpid())))
	}
	if err != nil {
		return nil, err
	}
	t, err := newTraceFile(f)
	if err != nil {
		f.Close()
		return nil, err
	}
	traces.files[setting] = t
	return t, nil
}

// withSuffix turns "trace.json" into "trace.suffix.json".
func withSuffix(name, suffix string) string {
	ext := filepath.Ext(name)
	return strings.TrimSuffix(name, ext) + "." + suffix + ext
}

// create returns the named file, locked and empty.
func create(name string) (*os.File, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if lockedByAnother(f) {
		err = fmt.Errorf("%s: %w", name, errLocked)
	} else {
		err = f.Truncate(0)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
