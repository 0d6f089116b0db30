// Package algo has sorts and the other parallel algorithms on views, in the style of package slices.
// They are written as grain kernels, and so run on every space.
//
// A function takes the space to run on, then the views that it writes, then those that it reads. The views are in
// memory that the space's kernels can touch, and may be strided. A function argument runs in kernels, in no fixed order
// and perhaps more than once for an element. It may capture other views, but not read those that the algorithm writes.
//
// Lengths that do not fit, and a result that overlaps another argument, are errors that leave the data untouched.
// Where a result may be the very view that is read, its function says so.
//
// A function that returns more than an error waits for the space. The others may return sooner, as [grain.For] may,
// and can be recorded. A recording keeps the temporaries of each call.
package algo
