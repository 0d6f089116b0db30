package host

import (
	"errors"
	"fmt"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A builder returns a shared library of source.
type builder func(source string, flags ...string) ([]byte, error)

func targetFor(l sysinfo.Level) target.Target {
	return newTarget(target.C, l.VectorBytes, l.FMA)
}

// findBuilder gives d the C compiler, or else the best level of the program's bundle that this machine runs.
// With neither, the error wraps [jit.ErrNoCC].
func (d *ccDevice) findBuilder() error {
	var names []string
	targets := map[string]target.Target{}
	for _, l := range sysinfo.Levels() {
		if l.Runs {
			names, targets[l.Name] = append(names, l.Name), targetFor(l)
		}
	}
	cc, missing := jit.FindCC()
	if missing == nil {
		cache, err := jit.OpenCache()
		if err != nil {
			return err
		}
		if d.info.Target.VectorBytes, d.info.Target.FMA, err = cc.Vectors(); err != nil {
			return err
		}
		d.info.Target.Language, d.info.Compiler = target.C, cc.String()
		var level string // a lesser one would be slower than compiling
		for _, name := range names {
			if targets[name] == d.info.Target {
				level = name
			}
		}
		d.build = func(source string, flags ...string) ([]byte, error) {
			if code := cache.Baked(level, source); code != nil {
				return code, nil
			}
			return cc.Compile(cache, source, flags...)
		}
		return nil
	}
	baked, err := jit.StandIn(missing, names...)
	if err != nil {
		return err
	}
	d.info.Target, d.info.Compiler, d.info.Baked = targets[baked.Target], baked.String(), baked
	d.build = func(source string, _ ...string) ([]byte, error) { return baked.Code(source) }
	return nil
}

// Dry returns a device that plans and compiles launches for a level of processor, such as "x86-64-v3", but runs nothing.
// It compiles the thread pool at once, since no launch will ask for that.
func Dry(level string) (backend.Device, error) {
	levels := sysinfo.Levels()
	i := slices.IndexFunc(levels, func(l sysinfo.Level) bool { return l.Name == level })
	if i < 0 {
		return nil, fmt.Errorf("%q is not a level of this machine's architecture", level)
	}
	cc, err := jit.FindCC()
	cache, cacheErr := jit.OpenCache()
	if err := errors.Join(err, cacheErr); err != nil {
		return nil, err
	}
	cc = cc.For(levels[i])
	if _, err := cc.Compile(cache, poolSource, poolFlags...); err != nil {
		return nil, fmt.Errorf("building the thread pool: %w", err)
	}
	const workers, cacheBytes = 16, 32 << 20 // baking makes the variants for any others too
	return backend.Dry(backend.Info{
		Name: "threads (dry)", Model: level, Host: true, Zeroed: true, Target: targetFor(levels[i]),
		Units: workers, Concurrency: workers, CacheBytes: cacheBytes,
	}, func(source string) error {
		_, err := cc.Compile(cache, source)
		return err
	}), nil
}
