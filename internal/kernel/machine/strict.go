package machine

// The functions of this file tell the checker of a strict target who is running, so that it can tell a race
// from accesses that are ordered. Elsewhere they compile to nothing.

// Strict is the constant that says whether the kernel's accesses are watched. Such a kernel has the host's schedules.
//
//grain:intrinsic
func Strict() bool { return false }

// An Event is a change in who is running. Its operands are 0 unless they are named here.
type Event string

const (
	// NextPoint starts a point of a range, which is ordered with no other.
	NextPoint Event = "point"
	// NextValue starts the value of point x of a scan's tile. NextEmit starts its emit, which comes after all the values
	// up to its own, being made from them. That is what makes it safe to compact in place. If y is 1, it is the emit of the
	// vector range's point in hand.
	NextValue Event = "value"
	NextEmit  Event = "emit"
	// Verbatim says that the point writes only what it has just read, which may be bytes that were never written.
	Verbatim Event = "verbatim"
	// Alone starts code that runs after all the points and teams of the launch.
	Alone Event = "alone"

	// NextCluster starts x teams of y threads, which take turns.
	NextCluster Event = "cluster"
	// Resume starts the turn of a thread of the cluster's team x.
	Resume Event = "resume"
	// Arrive ends a turn at the barrier of the team or, if x is 1, of the cluster. The compiler supplies y, which tells barriers apart.
	Arrive Event = "arrive"
	// Leave ends a thread's last turn.
	Leave Event = "leave"

	// Part starts a thread's vector range, NextLane each of its points, and Meet ends it.
	Part     Event = "part"
	NextLane Event = "lane"
	Meet     Event = "meet"
)

// MaxScanTile is the most points in the tile of a scan.
const MaxScanTile = 4096

// Tell reports a constant event.
//
//grain:intrinsic
func Tell(e Event, x, y int) {}

// Scratch returns a, at which are copies arrays of count elements of size bytes, for the reservation with a constant [Slot].
// Unlike the rest of the launch's working memory they are the user's, and are watched.
//
//grain:intrinsic
func Scratch(a Address, slot, count, size, copies int) Address { return a }

// Atomically runs f, whose accesses count as atomic because it holds or validates a lock, and whose fences order nothing else.
//
//grain:intrinsic
func Atomically(f func()) { f() }

// Sample reports whether the checker wants to [Judge] the next join.
//
//grain:intrinsic
func Sample() bool { return false }

// Judge fails the kernel, at the line of join, unless the [Terms] made with it obey the laws.
//
//grain:intrinsic
func Judge[T any](join func(a, b T) T, terms *Terms[T], commutes bool) {}

// Terms holds a reducer's identity e, two values a and b, and then the joins that [Products] lists.
type Terms[T any] [3 + len(Products)/2]T

// Products has the indices of the operands of each further term:
//
//	3 ab   4 ba   5 aa   6 bb   7 (ab)b   8 a(bb)   9 (ba)a   10 b(aa)   11 eb   12 (eb)b   13 be   14 b(be)
const Products = "\x01\x02" + "\x02\x01" + "\x01\x01" + "\x02\x02" + "\x03\x02" + "\x01\x06" + "\x04\x01" + "\x02\x05" +
	"\x00\x02" + "\x0b\x02" + "\x02\x00" + "\x02\x0d"
