package ir

// The build and the launch agree on these to get from a func value to its [Func].
//
// The closure object of a tagged literal holds the code pointer, then
//
//	struct{ HeadMagic uint64; any((*struct{ _ struct{ _ *T0; … } `grain:"PATH NAME"` })(nil)) }
//
// then the Func's captures in order, then TailMagic. T0, … are the type arguments.
const (
	HeadMagic = 0x6772_61f1_9ead_c35b
	TailMagic = 0x6772_61f1_7a11_58e7
	TagKey    = "grain"
)

// Module is the path of grain's module, and of its root package.
const Module = "github.com/grainhpc/grain"

// Registry is the package whose variable "units" heads the list of a binary's packages.
// It has no IR itself.
const Registry = Module + "/internal/abi"
