package machine

// A Reservation is what a Scratch asks of each team or thread. Copies of one Scratch have the same ID, which is not 0.
type Reservation struct {
	ID, Level, Count, Size, Align int
	PerThread                     bool
}

// MaxReservations is the most that one kernel can have.
const MaxReservations = 16

// Slot returns, as a constant, the number of r among the body's reservations, which the launch then learns of.
// The launch is refused unless r is captured. It is not for plain Go.
//
//grain:intrinsic
func Slot(r Reservation) int { panic("grain: Slot ran as plain Go") }

// An ExchangeKind says how many values a collective passes through its team's memory.
type ExchangeKind int

// A collective passes one value, or one for each of a group's warps or threads.
const (
	OneValue ExchangeKind = iota
	GroupValues
	ExchangeKinds
)

// Exchange lets the launch learn that the body passes values of that many bytes. Both arguments are constants.
//
//grain:intrinsic
func Exchange(kind ExchangeKind, bytes int) {}
