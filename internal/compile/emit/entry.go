package emit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// Each dialect has its own way from the back end's call to the kernel's code.

const exported = `__attribute__((visibility("default")))`

const (
	// largestGroup is the most threads that any GPU runs in a group.
	largestGroup = 1024
	// mostScalars leaves room for the grid's own variables. On a GPU, LLVM's run time traps if a parallel region captures over 64.
	mostScalars = 56
)

func join(params []param, format, separator string) string {
	var items []string
	for _, x := range params {
		items = append(items, fmt.Sprintf(format, x.typ, x.name))
	}
	return strings.Join(items, separator)
}

// code prints the kernel as a function, whose parameters are the arguments after any in the head.
// A launch may start after one that it depends on has failed, and must then do nothing.
func (p *printer) code(b *strings.Builder, head string) {
	fmt.Fprintf(b, "%s%s) {\n", head, join(p.qualified, "%s %s", ", "))
	b.WriteString("  if (unlikely(gate0 && skip(status, gate0, gate1, gate2, gate3))) return;\n")
	if len(p.Checks) > 0 {
		fmt.Fprintf(b, "  if (unlikely(has_failed(status, group))) %s\n", p.quit())
	}
	p.statements(b)
}

// statements prints the inside of the function that has just been translated, and its end.
func (p *printer) statements(b *strings.Builder) {
	for _, l := range p.locals {
		b.WriteString("  " + l + "\n")
	}
	b.WriteString(p.out.String())
	b.WriteString("}\n")
}

func strictEntry(p *printer, b *strings.Builder, _ *kir.Func) {
	grid := []param{{"u64", "group"}, {"u64", "groups"}, {"struct checker *", "checker"}}
	p.code(b, fmt.Sprintf("BODY void run(%s, struct heap *heap, ", join(grid, "%s %s", ", ")))
	fmt.Fprintf(b, "\nstruct args { %s };\n", join(p.params, "%s %s;", " "))
	fmt.Fprintf(b, "%s void %s(const struct args *a, %s) {\n", exported, backend.Entry, join(grid, "%s %s", ", "))
	fmt.Fprintf(b, "  struct heap heap = {0};\n  run(%s, &heap, %s);\n", join(grid, "%[2]s", ", "), join(p.params, "a->%[2]s", ", "))
	if p.heap {
		b.WriteString("  __builtin_free(heap.p);\n")
	}
	b.WriteString("}\n")
}

// openMPEntry passes arguments as scalars, which cost no copy, and nests the parallel region directly in the teams,
// which lets clang start all the threads at once as CUDA does.
func openMPEntry(p *printer, b *strings.Builder, k *kir.Func) {
	p.code(b, "BODY void run(u64 group, u64 groups, u64 rank, u64 size, ptr shared, struct team *team, struct heap *heap, ")
	fmt.Fprintf(b, "#pragma omp end declare target\n\nstruct args { %s };\n", join(p.params, "%s %s;", " "))
	fmt.Fprintf(b, "%s void %s(const struct args *a, const struct grid *g) {\n", exported, backend.Entry)
	line := func(format string, args ...any) { fmt.Fprintf(b, format+"\n", args...) }
	threads, clauses, memory := "size", "", "(ptr)memory + omp_get_team_num() * bytes"
	scalars := p.params[:min(len(p.params), mostScalars)]
	for _, x := range scalars {
		line("  const %s %s = (%[1]s)a->%[2]s;", strings.Replace(x.typ, "ptr", "u64", 1), x.name)
	}
	arguments := join(scalars, "(%s)%s", ", ")
	if rest := p.params[len(scalars):]; len(rest) > 0 {
		clauses, arguments = " map(to : a[:1])", arguments+", "+join(rest, "a->%[2]s", ", ")
	}
	if k.Interleaved {
		threads = "1"
	}
	if !p.Target.CPUThreads {
		clauses, memory = clauses+" ompx_dyn_cgroup_mem(bytes)", "llvm_omp_target_dynamic_shared_alloc()"
		// Without bounds, clang allows a team only 128 or 256 threads.
		clauses += fmt.Sprintf(" ompx_attribute(__attribute__((launch_bounds(%d), amdgpu_flat_work_group_size(1, %[1]d))))",
			cmp.Or(k.MaxThreads, largestGroup))
	}
	line("  const u64 groups = g->groups, size = g->threads, bytes = g->shared, memory = g->memory, probe = g->probe;")
	line("#pragma omp target teams device(g->device) num_teams(g->teams) thread_limit(%s)%s", threads, clauses)
	line("#pragma omp parallel num_threads(%s)", threads)
	line("  if (unlikely(probe)) {")
	line("    *(u64 *)probe = omp_get_num_threads() == %s ? size : omp_get_num_threads();", threads)
	line("  } else {")
	line("    const ptr shared = %s;", memory)
	line("    struct team team = {(struct header *)shared};")
	line("    struct heap heap = {0};")
	if p.barriers {
		line("    enter_team(&team);")
	}
	line("    for (u64 group = omp_get_team_num(); group < groups; group += omp_get_num_teams()) {")
	line("      run(group, groups, omp_get_thread_num(), size, shared + SHARED_HEADER, &team, &heap, %s);", arguments)
	if p.barriers {
		line("      if (!leave_group(&team)) break;")
	} else if p.Target.CPUThreads { // where a team has many groups
		line("      if (status && load_relaxed_u32((ptr)status)) break;")
	}
	line("    }")
	if p.heap {
		line("    __builtin_free(heap.p);")
	}
	line("  }\n}")
}
