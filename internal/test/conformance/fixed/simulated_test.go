//go:build long

package fixed

import (
	"github.com/grainhpc/grain/internal/test/ptxsim"
	"github.com/grainhpc/grain/internal/test/testspace"
)

func init() { testspace.Add(ptxsim.Kind) }
