// Kernels that do so little in each launch that its fixed cost decides their time.
#include "kernels.hpp"

namespace {

Result launch_small() {
  const int n = 256;
  double a = 0.5;
  const Random<double> x0("x", 0, 1), y0("y", 0, 1);
  const Vec<double> x = x0.view(n), y = y0.view(n), z("z", n);

  const double t = per_call(size(2000, 2000, 3), [&] {
    K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { z(i) = a * x(i) + y(i); });
  });

  const auto out = host(z);
  return {t, 0, "-", verify(n, [&](int i) { return std::pair(out(i), a * x0(i) + y0(i)); })};
}

HD double burgers_flux(double left, double right) {
  return 0.25 * (left * left + right * right) - 0.5 * K::max(K::fabs(left), K::fabs(right)) * (right - left);
}

Result launch_chain() {
  const int n = size(1024, 1024, 37), steps = size(52, 52, 3);
  double courant = 0.4;
  const Random<double> u0("u", 0, 1);
  const Vec<double> first = u0.view(n + 2), u("u", n + 2), flux("flux", n + 1);

  const double t = timed(reps, [&] {
    for (int step = 0; step < steps; ++step) {
      K::parallel_for(Range(0, 2), KOKKOS_LAMBDA(int end) { u(end * (n + 1)) = u(n - end * (n - 1)); });
      K::parallel_for(Range(0, n + 1), KOKKOS_LAMBDA(int i) { flux(i) = burgers_flux(u(i), u(i + 1)); });
      K::parallel_for(Range(1, n + 1), KOKKOS_LAMBDA(int i) { u(i) -= courant * (flux(i) - flux(i - 1)); });
    }
  }, [&] { K::deep_copy(u, first); });

  std::vector<double> ring(n), next(n);
  for (int i = 0; i < n; ++i) ring[i] = u0(i + 1);
  for (int step = 0; step < steps; ++step, ring.swap(next))
    for (int i = 0; i < n; ++i) next[i] = ring[i] - courant * (burgers_flux(ring[i], ring[(i + 1) % n]) - burgers_flux(ring[(i + n - 1) % n], ring[i]));
  const auto out = host(u);
  return {t, 0, "-", verify(n, [&](int i) { return std::pair(out(i + 1), ring[i]); })};
}

Kernel kernels[] = {{"launch_small", launch_small}, {"launch_chain", launch_chain}};

}  // namespace
