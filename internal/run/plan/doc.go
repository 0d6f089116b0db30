// Package plan takes a kernel's struct to machine code and its arguments.
//
// A body is the user's code for one point, which an [Inspection] finds or specialises, and profiles for the schedule.
// A plan is the IR of a kernel that calls bodies, specialised for one set of types, funcs and strides. A variant is the source of a plan for the
// launches of which some facts are proved. A [Binding] is one launch on its way through both:
//
//	Bind      finds or specialises the plan
//	Prepare   finds the memory that the launch touches, proves what it can, and finds or compiles a variant
//	Pack      writes the variant's arguments
//
// The package knows nothing of streams. It tells its [Caller] before each slow step, so that the caller can give up its locks.
package plan
