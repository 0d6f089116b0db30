package library

import "github.com/grainhpc/grain/vet/testdata/tables"

func Open() *tables.Table { return new(tables.Table) }
