package units

// Relative and Absolute are at places that another package claims too.
var Relative, Absolute = relative, absolute

//line kernel.tmpl:3
var relative = func(i int) int { return i + 'x' }

//line /src/kernel.tmpl:3
var absolute = func(i int) int { return i + 'y' }
