package host

import (
	"strings"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/jit"
)

// loadImage loads the library that source compiled to. A kernel that is named for a profiler is loaded from a file that
// outlasts the process, since perf reads symbols afterwards. Where no such file can be loaded, only the name is lost.
func loadImage(source string, image []byte) (ffi.Library, error) {
	if strings.HasPrefix(source, "#define "+backend.Entry) {
		if lib, err := loadPublished(image); err == nil {
			return lib, nil
		}
	}
	return ffi.Load(image)
}

func loadPublished(image []byte) (ffi.Library, error) {
	cache, err := jit.OpenCache()
	if err != nil {
		return 0, err
	}
	f, err := cache.Publish(image)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return ffi.LoadFile(f)
}
