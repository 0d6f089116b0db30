package cuda

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// A loop is a conditional node, which runs a graph of its own for as long as its handle is set. A kernel of one thread
// sets that before the node, and again at the end of each turn. The handle's default would not do for the first, since it is
// assigned once in a launch, and a nested loop is entered many times.

const firstLoops version = 12040

var (
	cuGraphAddNode                 = declareSince(firstLoops, "cuGraphAddNode") // the second version only adds data for the edges
	cuGraphConditionalHandleCreate = declareSince(firstLoops, "cuGraphConditionalHandleCreate")
)

// Constants of cuda.h.
const (
	nodeTypeConditional = 13
	conditionalWhile    = 1
)

// conditionalNode is CUgraphNodeParams, with CUDA_CONDITIONAL_NODE_PARAMS in its union. The rest must be zero.
type conditionalNode struct {
	nodeType   uint32
	_          [3]uint32
	handle     uint64
	kind, size uint32
	bodies     *uintptr // the driver sets it to an array of its own
	context    uintptr
	_          [26]uint64
}

// turnArgs are the parameters of turnKernel.
type turnArgs struct {
	handle       uint64
	turns        uint64  // of a loop that starts, or 0 at the end of a turn
	left         uintptr // where the number of turns that are left is kept
	stop, failed uintptr // of a bool and a uint32 that end the loop, or 0
}

// turnKernel decides whether a loop takes another turn. The driver supplies the function that it calls.
const turnKernel = `.version 7.0
.target sm_70
.address_size 64

.extern .func cudaGraphSetConditional(.param .b64 which, .param .b32 value);

.visible .entry ` + backend.Entry + `(
  .param .u64 handle,
  .param .u64 turns,
  .param .u64 left,
  .param .u64 stop,
  .param .u64 failed)
{
  .reg .pred %ends, %given, %again;
  .reg .b32 %stopped, %status, %value;
  .reg .b64 %handle, %turns, %at;

  ld.param.u64 %turns, [turns];
  ld.param.u64 %at, [left];
  setp.eq.u64 %ends, %turns, 0;
  @%ends ld.global.u64 %turns, [%at];
  @%ends sub.u64 %turns, %turns, 1;
  st.global.u64 [%at], %turns;

  mov.u32 %stopped, 0;
  ld.param.u64 %at, [stop];
  setp.ne.u64 %given, %at, 0;
  @%given ld.global.u8 %stopped, [%at];

  mov.u32 %status, 0;
  ld.param.u64 %at, [failed];
  setp.ne.u64 %given, %at, 0;
  @%given ld.global.u32 %status, [%at];

  or.b32 %stopped, %stopped, %status;
  setp.ne.u64 %again, %turns, 0;
  setp.eq.and.u32 %again, %stopped, 0, %again;
  selp.u32 %value, 1, 0, %again;
  ld.param.u64 %handle, [handle];
  {
    .param .b64 which;
    .param .b32 value;
    st.param.b64 [which], %handle;
    st.param.b32 [value], %value;
    call.uni cudaGraphSetConditional, (which, value);
  }
  ret;
}
`

// loops is what those of one graph share.
type loops struct {
	kernel   backend.Kernel
	counters unsafe.Pointer // one for each depth, since no step runs beside a loop
	failed   *uint32
}

const counterBytes = 8

// newLoops returns that for loops which are nested to a depth.
func (d *device) newLoops(depth int, failed *uint32) (l loops, err error) {
	l.failed = failed
	if l.kernel, err = d.Compile(backend.Program{Text: turnKernel, Name: backend.Symbol("loop")}); err == nil {
		l.counters, err = d.Alloc(depth * counterBytes)
	}
	return l, err
}

// addLoop adds the nodes of a loop that follows some others, and returns the last.
func (b *graphBuilder) addLoop(l *backend.Loop, after []uintptr) (node uintptr, err error) {
	params := &conditionalNode{nodeType: nodeTypeConditional, kind: conditionalWhile, size: 1, context: b.device.context}
	if err := cuGraphConditionalHandleCreate.call(uintptr(unsafe.Pointer(&params.handle)), b.template, b.device.context, 0, 0); err != nil {
		return 0, err
	}
	args := turnArgs{
		handle: params.handle, turns: uint64(l.Turns),
		left: uintptr(b.loops.counters) + uintptr(b.depth*counterBytes), failed: uintptr(unsafe.Pointer(b.loops.failed)),
	}
	start, err := b.addTurn(args, after)
	if err != nil {
		return 0, err
	}
	if node, err = b.node(cuGraphAddNode, unsafe.Pointer(params), []uintptr{start}); err != nil {
		return 0, err
	}
	body := *b
	body.template, body.depth = *params.bodies, b.depth+1
	last, err := body.addAll(l.Body)
	if err != nil {
		return 0, err
	}
	args.turns, args.stop = 0, l.Stop
	_, err = body.addTurn(args, last)
	return node, err
}

func (b *graphBuilder) addTurn(args turnArgs, after []uintptr) (node uintptr, err error) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&args)), unsafe.Sizeof(args))
	return b.addKernel(&backend.Step{Kernel: b.loops.kernel, Grid: backend.Grid{Groups: 1, Threads: 1}, Args: bytes}, after)
}
