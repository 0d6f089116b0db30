// Package analysis finds what is true of a kernel, and changes nothing.
//
// Some of that holds for every launch: which memory a pointer can point into ([Tracer]), what is done with each region
// ([FindAccesses]), and how values differ among lanes ([FindShapes]). The rest depends on a launch's sizes. For that, a [Prover] or a
// [Profiler] is built once from the kernel, as a [Program] that is quick enough to run before each launch.
package analysis
