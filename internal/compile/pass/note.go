package pass

import (
	"fmt"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Note tells the user what a pass has made of some code, and what to change if that is slow.
type Note struct {
	About *kir.Value // a loop or an access; any other statement stands for the points that it runs
	Text  string
}

// notef adds a note about a statement, if c, which may be nil, wants them.
func (c *Context) notef(s *kir.Value, format string, args ...any) {
	if c != nil && c.Notes != nil {
		*c.Notes = append(*c.Notes, Note{s, fmt.Sprintf(format, args...)})
	}
}
