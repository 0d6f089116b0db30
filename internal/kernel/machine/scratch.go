package machine

// A Reservation is what a Scratch asks of each team or thread. Copies of one Scratch have the same ID, which is not 0.
type Reservation struct {
	ID, Level, Count, Size, Align int
	PerThread                     bool
}

// MaxReservations is the most that one kernel can have.
const MaxReservations = 16

// Slot returns, as a constant, the position of r.ID in ids, a field of the kernel. The launch is refused unless r is captured.
// A kernel that is only inspected passes nil and gets 0, and launch.Reservations then lists each r that it passed.
// It is not for plain Go.
//
//grain:intrinsic
func Slot(r Reservation, ids *[MaxReservations]int) int { panic("grain: Slot ran as plain Go") }
