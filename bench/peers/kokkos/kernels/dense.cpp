// Kernels on dense matrices.
#include "kernels.hpp"

namespace {

Result matmul() {
  const int n = size(400, 2000, 23);
  const Random<double> left0("left", -1, 1), right0("right", -1, 1);
  const View2<double> left = left0.view(n, n), right = right0.view(n, n), product("product", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += left(i, k) * right(k, j);
      product(i, j) = sum;
    });
  });

  const auto out = host(product);
  return {t, 2.0 * n * n * n, "Gflop/s", verify(n * n, [&](int p) {
    double want = 0;
    for (int k = 0; k < n; ++k) want += left0(p / n, k) * right0(k, p % n);
    return std::pair(out(p / n, p % n), want);
  })};
}

Result ltimes() {
  int zones = size(1000, 16000, 5), groups = size(32, 32, 3), moments = 25, directions = 64;
  const Random<double> ell0("ell", -1, 1), psi0("psi", 0, 1);
  const auto ell = ell0.view(moments, directions);
  const View3<double> psi = psi0.view(zones, groups, directions), phi("phi", zones, groups, moments);

  const double t = timed(reps, [&] {
    K::parallel_for(MD<3>({0, 0, 0}, {zones, groups, moments}), KOKKOS_LAMBDA(int z, int g, int m) {
      double sum = 0;
      for (int d = 0; d < directions; ++d) sum += ell(m, d) * psi(z, g, d);
      phi(z, g, m) += sum;
    });
  }, [&] { K::deep_copy(phi, 1); });

  const auto out = host(phi);
  return {t, 2.0 * phi.size() * directions, "Gflop/s", verify(phi.size(), [&](int p) {
    const int z = p / moments / groups, g = p / moments % groups, m = p % moments;
    double want = 0;
    for (int d = 0; d < directions; ++d) want += ell0(m, d) * psi0(z, g, d);
    return std::pair(out(z, g, m), 1 + want);
  })};
}

Result softmax() {
  const int rows = size(4096, 65536, 7), n = size(1024, 1024, 301);
  const Random<float> x0("x", -4, 4);
  const K::View<float**, Right> x = x0.view<Right>(rows, n), y("y", rows, n);

  const double t = timed([&] {
    K::parallel_for(Teams(rows, K::AUTO), KOKKOS_LAMBDA(const Team& team) {
      const int i = team.league_rank();
      const auto row = K::TeamThreadRange(team, n);
      float most, sum;
      K::parallel_reduce(row, [&](int j, float& part) { part = K::max(part, x(i, j)); }, K::Max<float>(most));
      K::parallel_reduce(row, [&](int j, float& part) { part += K::exp(x(i, j) - most); }, sum);
      K::parallel_for(row, [&](int j) { y(i, j) = K::exp(x(i, j) - most) / sum; });
    });
  });

  const auto out = host(y);
  return {t, 8.0 * rows * n, "GB/s", verify(rows * n, [&](int p) {
    const int i = p / n, j = p % n;
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += std::exp(double(x0(i, k) - x0(i, j)));
    return std::pair(out(i, j), 1 / sum);
  })};
}

Result backprop() {
  constexpr float rate = 0.3f, momentum = 0.3f;
  const int inputs = size(1 << 18, 1 << 21, 101), hidden = 17;
  const Random<float> activity0("activity", 0, 1), delta0("delta", -1, 1), weight0("weight", -1, 1);
  const auto activity = activity0.view(inputs), delta = delta0.view(hidden);
  const View2<float> first = weight0.view(inputs, hidden), weight("weight", inputs, hidden), change("change", inputs, hidden);

  const double t = timed(reps, [&] {
    K::parallel_for(MD<2>({0, 0}, {inputs, hidden}), KOKKOS_LAMBDA(int i, int j) {
      const float step = rate * delta(j) * activity(i) + momentum * change(i, j);
      weight(i, j) += step;
      change(i, j) = step;
    });
  }, [&] { K::deep_copy(weight, first), K::deep_copy(change, 0.5f); });

  const auto weights = host(weight), changes = host(change);
  return {t, 16.0 * inputs * hidden, "GB/s", verify(inputs * hidden, [&](int p) {
    const int i = p / hidden, j = p % hidden;
    return std::pair(weights(i, j) + changes(i, j), weight0(i, j) + 2 * (rate * delta0(j) * activity0(i) + momentum * 0.5f));
  })};
}

Kernel kernels[] = {{"matmul", matmul}, {"ltimes", ltimes}, {"softmax", softmax}, {"backprop", backprop}};

}  // namespace
