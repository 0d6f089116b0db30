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
}

// Graph builds the graph node by node. Capturing a stream would chain every launch to the one before.
func (q *queue) Graph(steps []backend.Step, _ *uint32) (backend.Graph, error) {
	d, g := q.device, &graph{queue: q}
	err := d.withMemory(func() error {
		var template uintptr
		if err := cuGraphCreate.call(uintptr(unsafe.Pointer(&template)), 0); err != nil {
			return err
		}
		defer cuGraphDestroy.call(template) // the executable graph does not need it
		b := graphBuilder{device: d, template: template, param: newParamBuffer()}
		for i := range steps {
			if err := b.add(&steps[i]); err != nil {
				return err
			}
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
		return nil, err
	}
	return g, nil
}

// A graphBuilder adds a node for each step.
type graphBuilder struct {
	device       *device
	template     uintptr
	nodes, after []uintptr
	param        *paramBuffer // the driver copies it
}

func (b *graphBuilder) add(s *backend.Step) error {
	b.after = b.after[:0]
	for _, i := range s.After {
		b.after = append(b.after, b.nodes[i])
	}
	if s.Kernel == nil {
		return b.node(cuGraphAddMemsetNode, unsafe.Pointer(&memsetNode{dst: uintptr(s.Zero), elementSize: 1, width: s.Bytes, height: 1}))
	}
	code, ok := s.Kernel.(*kernel)
	if !ok || code.device != b.device {
		return errors.New("the kernel belongs to another device")
	}
	if len(s.Args) > maxArgBytes {
		return fmt.Errorf("%d bytes of kernel arguments: the limit is %d", len(s.Args), maxArgBytes)
	}
	if err := code.admit(s.Grid); err != nil {
		return err
	}
	b.param.size = copy(b.param.bytes[:], s.Args)
	err := b.node(cuGraphAddKernelNode, unsafe.Pointer(&kernelNode{
		function: code.function, grid: [3]uint32{uint32(s.Grid.Groups), 1, 1}, block: [3]uint32{uint32(s.Grid.Threads), 1, 1},
		shared: uint32(s.Grid.Shared), extra: &b.param.extra,
	}))
	if err != nil || s.Grid.Cluster == 0 || !b.device.info.Target.Clusters {
		return err
	}
	cluster := &launchAttribute{value: [16]uint32{uint32(s.Grid.Cluster), 1, 1}}
	return cuGraphKernelNodeSetAttribute.call(b.nodes[len(b.nodes)-1], launchClusterDim, uintptr(unsafe.Pointer(&cluster.value)))
}

// node adds a node that follows those in b.after. Only a memset's function reads the last argument.
func (b *graphBuilder) node(add *function, params unsafe.Pointer) error {
	var node uintptr
	var after *uintptr
	if len(b.after) > 0 {
		after = &b.after[0]
	}
	ffi.Escape(params)
	err := add.call(uintptr(unsafe.Pointer(&node)), b.template, uintptr(unsafe.Pointer(after)), uintptr(len(b.after)), uintptr(params), b.device.context)
	b.nodes = append(b.nodes, node)
	return err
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
}
