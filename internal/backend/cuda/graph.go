package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

var (
	cuGraphCreate                 = declare("cuGraphCreate")
	cuGraphDestroy                = declare("cuGraphDestroy")
	cuGraphAddKernelNode          = declare("cuGraphAddKernelNode") // the second version only adds other ways to name a kernel
	cuGraphAddMemsetNode          = declare("cuGraphAddMemsetNode")
	cuGraphKernelNodeSetAttribute = declare("cuGraphKernelNodeSetAttribute")
	cuGraphInstantiate            = declare("cuGraphInstantiateWithFlags")
	cuGraphLaunch                 = declare("cuGraphLaunch")
	cuGraphExecDestroy            = declare("cuGraphExecDestroy")
)

// kernelNode is CUDA_KERNEL_NODE_PARAMS_v1.
type kernelNode struct {
	function    uintptr
	grid, block [3]uint32
	shared      uint32
	params      uintptr
	extra       *[5]uintptr
}

// memsetNode is CUDA_MEMSET_NODE_PARAMS.
type memsetNode struct {
	dst                uintptr
	pitch              int
	value, elementSize uint32
	width, height      int
}

// A graph is an executable CUDA graph.
type graph struct {
	queue *queue
	exec  uintptr
	loops loops
}

// Graph builds the graph node by node. Capturing a stream would chain every launch to the one before.
func (q *queue) Graph(steps []backend.Step, failed *uint32) (_ backend.Graph, err error) {
	d, g := q.device, &graph{queue: q}
	if depth := backend.LoopDepth(steps); depth > 0 {
		if d.driver < firstLoops {
			return backend.NewSequence(q, steps, failed), nil
		}
		if g.loops, err = d.newLoops(depth, failed); err != nil {
			return nil, err
		}
	}
	err = d.withMemory(func() error {
		var template uintptr
		if err := cuGraphCreate.call(uintptr(unsafe.Pointer(&template)), 0); err != nil {
			return err
		}
		defer cuGraphDestroy.call(template) // the executable graph does not need it
		b := graphBuilder{device: d, template: template, param: newParamBuffer(), loops: g.loops}
		if _, err := b.addAll(steps); err != nil {
			return err
		}
		if err := cuGraphInstantiate.call(uintptr(unsafe.Pointer(&g.exec)), template, 0); err != nil {
			return err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.graphs[g.exec] = struct{}{}
		return nil
	})
	if err != nil {
		g.freeCounters()
		return nil, err
	}
	return g, nil
}

// A graphBuilder adds nodes to a graph, or to the body of a loop.
type graphBuilder struct {
	device   *device
	template uintptr
	param    *paramBuffer // the driver copies it
	loops    loops
	depth    int // of the loops around it
}

// addAll adds a node for each step, and returns those that no other follows.
func (b *graphBuilder) addAll(steps []backend.Step) (last []uintptr, err error) {
	nodes, followed := make([]uintptr, len(steps)), make([]bool, len(steps))
	for i := range steps {
		var after []uintptr
		for _, earlier := range steps[i].After {
			after, followed[earlier] = append(after, nodes[earlier]), true
		}
		if nodes[i], err = b.add(&steps[i], after); err != nil {
			return nil, err
		}
	}
	for i, node := range nodes {
		if !followed[i] {
			last = append(last, node)
		}
	}
	return last, nil
}

func (b *graphBuilder) add(s *backend.Step, after []uintptr) (node uintptr, err error) {
	switch {
	case s.Kernel != nil:
		return b.addKernel(s, after)
	case s.Loop != nil:
		return b.addLoop(s.Loop, after)
	}
	return b.node(cuGraphAddMemsetNode, unsafe.Pointer(&memsetNode{dst: uintptr(s.Zero), elementSize: 1, width: s.Bytes, height: 1}), after)
}

func (b *graphBuilder) addKernel(s *backend.Step, after []uintptr) (node uintptr, err error) {
	code, ok := s.Kernel.(*kernel)
	if !ok || code.device != b.device {
		return 0, errors.New("the kernel belongs to another device")
	}
	if len(s.Args) > maxArgBytes {
		return 0, fmt.Errorf("%d bytes of kernel arguments: the limit is %d", len(s.Args), maxArgBytes)
	}
	if err := code.admit(s.Grid); err != nil {
		return 0, err
	}
	b.param.size = copy(b.param.bytes[:], s.Args)
	node, err = b.node(cuGraphAddKernelNode, unsafe.Pointer(&kernelNode{
		function: code.function, grid: [3]uint32{uint32(s.Grid.Groups), 1, 1}, block: [3]uint32{uint32(s.Grid.Threads), 1, 1},
		shared: uint32(s.Grid.Shared), extra: &b.param.extra,
	}), after)
	if err != nil || s.Grid.Cluster == 0 || !b.device.info.Target.Clusters {
		return node, err
	}
	cluster := &launchAttribute{value: [16]uint32{uint32(s.Grid.Cluster), 1, 1}}
	return node, cuGraphKernelNodeSetAttribute.call(node, launchClusterDim, uintptr(unsafe.Pointer(&cluster.value)))
}

// node adds one that follows some others. Only a memset's function reads the last argument.
func (b *graphBuilder) node(add *function, params unsafe.Pointer, after []uintptr) (node uintptr, err error) {
	ffi.Escape(params)
	err = add.call(uintptr(unsafe.Pointer(&node)), b.template, uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(params), b.device.context)
	return node, err
}

func (g *graph) Launch() error {
	q := g.queue
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	return q.start(cuGraphLaunch, g.exec, q.stream)
}

// Free leaves it to the driver to let launches finish. After Close there is nothing to free.
func (g *graph) Free() {
	d := g.queue.device
	d.do(func() error {
		d.mu.Lock()
		delete(d.graphs, g.exec)
		d.mu.Unlock()
		return cuGraphExecDestroy.call(g.exec)
	})
	g.freeCounters()
}

func (g *graph) freeCounters() {
	if g.loops.counters != nil {
		g.queue.device.Free(g.loops.counters)
	}
}
