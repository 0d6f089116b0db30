// Usage: kokkos_bench [-small] [group...]. It runs those of the named groups that it has, or all.
#include "bench.hpp"

int main(int argc, char** argv) {
  K::ScopeGuard guard(argc, argv);
  small_sizes = argc > 1 && argv[1] == std::string("-small");
  argc -= small_sizes, argv += small_sizes;
  std::printf("# Kokkos %d %s, concurrency %d\n", KOKKOS_VERSION, Exec::name(), Exec().concurrency());
  for (auto& [name, run] : Group::all())
    if (argc == 1 || std::count(argv + 1, argv + argc, name)) run();
  return failures != 0;
}
