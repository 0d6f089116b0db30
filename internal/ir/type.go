package ir

// A TypeID is an index into [Package.Types]. Zero means no type.
type TypeID int32

// A Type is a Go type, which may mention type parameters. Aliases are resolved.
//
// A named type has the Kind and structure of its underlying type, already instantiated, beside its Name.
// So a package describes every type that it uses, wherever that was declared.
type Type struct {
	Kind Kind

	// Pkg and Name are set for a named type, other than the predeclared numbers, bool and string.
	// One declared in a function has "·" and a number after its name, and the function's type parameters as its first Args.
	Pkg, Name string
	Args      []TypeID

	Elem   TypeID        // of a Pointer, SliceOf or Array
	Len    int64         // of an Array; the index of a TypeParam; the size of an Opaque
	Align  int64         // of an Opaque
	Fields []StructField // of a Struct or Tuple; the methods of an Interface; the parameters of a Signature, whose Elem is the Tuple of results
}

// A StructField is a member of a [Type].
type StructField struct {
	Name     string
	Type     TypeID
	Embedded bool
}

// A TypeDecl declares a named type, so that a launch can find the methods of a type that it meets at run time.
type TypeDecl struct {
	Name       string
	TypeParams int
	Type       TypeID // in terms of its own type parameters
}

// A Kind is the structure of a [Type].
type Kind uint8

// The kinds. Int, Uint and Uintptr have 64 bits.
const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	String
	UnsafePointer
	Pointer
	SliceOf
	Array
	Struct
	Tuple
	Signature
	Interface
	TypeParam
	Opaque // a map, a channel, or a struct of a package without IR: kernels may carry one along, but not look inside
)
