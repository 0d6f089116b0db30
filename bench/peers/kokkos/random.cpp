// Filling a view with uniform draws from [0, 1), from the xorshift pool. Making the pool is not timed.
#include <Kokkos_Random.hpp>
#include "bench.hpp"

namespace {

template <class T> void random_fill(const char* row) {
  const int n = 1 << (gpu ? 27 : 25);
  Vec<T> v("v", n);
  poison(v);
  K::Random_XorShift64_Pool<> pool(12345);
  double t = timed([&] { K::fill_random(Exec(), v, pool, T(0), T(1)); });
  auto h = host(v); bool ok = true; double sum = 0;
  for (int i = 0; i < n; ++i) ok &= h(i) >= 0 && h(i) <= 1, sum += h(i);  // Kokkos can round up to 1
  report(row, t, double(sizeof(T)) * n, "GB/s", ok && std::fabs(sum / n - 0.5) < 6 / std::sqrt(12.0 * n));
}

Group group("random", [] { random_fill<double>("random_f64"); random_fill<float>("random_f32"); });

}  // namespace
