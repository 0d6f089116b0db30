// Usage: kokkos_bench [group...]. It runs those of the named groups that it has, or all.
#include "bench.hpp"

int main(int argc, char** argv) {
  K::ScopeGuard guard(argc, argv);
  std::printf("# Kokkos %d %s, concurrency %d\n", KOKKOS_VERSION, Exec::name(), Exec().concurrency());
  for (auto& [name, run] : Group::all())
    if (argc == 1 || std::count(argv + 1, argv + argc, name)) run();
  return failures != 0;
}
