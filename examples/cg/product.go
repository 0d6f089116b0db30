package main

import (
	"errors"

	"github.com/grainhpc/grain/sparse"
)

// A product says which kernel multiplies by the matrix. It is a [flag.Value].
type product string

const (
	auto     product = "auto"
	perRow   product = "rows"
	withTeam product = "teams"
)

var forms = map[product]sparse.Form{auto: sparse.Auto, perRow: sparse.ByRows, withTeam: sparse.ByTeams}

func (p product) String() string { return string(p) }

func (p *product) Set(name string) error {
	if _, ok := forms[product(name)]; !ok {
		return errors.New("it must be auto, rows or teams")
	}
	*p = product(name)
	return nil
}
