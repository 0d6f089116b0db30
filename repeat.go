package grain

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
)

// Repeat calls body with s, count times or until that returns an error.
//
// Inside [Record] it keeps the launches of one turn, and a replay runs those count times. So body must do nothing but launch,
// and must leave the variables that it reads as it found them: to swap two views, take two steps in one turn.
// A compiled space calls body again to check that, and it is an error if the launches differ. Loops can be nested.
func Repeat(s *Space, count int, body func(s *Space) error) error {
	if count < 0 {
		return fmt.Errorf("grain: Repeat's count is %d, which is negative", count)
	}
	return s.repeat(count, nil, body)
}

// RepeatUntil is [Repeat] for up to limit turns, and ends after the first that leaves stop true. It does not read stop
// before the first turn. To reach the limit is no error: stop is then false. To learn the number of turns, count them in a view.
//
// Unrecorded, it waits for each turn. In a replay on cuda, the device decides by itself whether to go on.
func RepeatUntil(s *Space, stop View0[bool], limit int, body func(s *Space) error) error {
	switch {
	case limit < 0:
		return fmt.Errorf("grain: RepeatUntil's limit is %d, which is negative", limit)
	case stop.a.Data == nil:
		return fmt.Errorf("grain: RepeatUntil's stop: %s", noElement)
	}
	if err := s.CheckAccess(WindowOf(stop)); err != nil {
		return err
	}
	return s.repeat(limit, new(stop.window()), body)
}

// repeat runs or records a loop. Without stop it takes all its turns.
func (s *Space) repeat(turns int, stop *strided.Window, body func(*Space) error) error {
	if body == nil {
		return errors.New("grain: the body of a loop is nil")
	}
	if err := s.ready(); err != nil || turns == 0 {
		return err
	}
	if recorder := s.launcher().Recorder(); recorder != nil {
		return recorder.Loop(turns, stop, func() error { return body(s) })
	}
	for range turns {
		if err := body(s); err != nil {
			return err
		}
		if over, err := s.loopIsOver(stop); over || err != nil {
			return err
		}
	}
	return nil
}

// loopIsOver reports whether the turn that s has just been given is the last.
func (s *Space) loopIsOver(stop *strided.Window) (bool, error) {
	switch {
	case s.isRecorder: // It is uncompiled, so its launches have run unless they are skipped.
		if err := s.begin(); err != nil {
			return false, err
		}
		defer s.stream.End()
		return s.launcher().Skips() || stop != nil && *(*bool)(stop.Data), nil
	case stop == nil:
		return false, nil
	}
	over, flag := new(bool), *stop
	flag.Data, flag.Block = unsafe.Pointer(over), &memory.Block{Host: true}
	if err := copyWindow(s, flag, *stop); err != nil {
		return false, err
	}
	return *over, nil
}
