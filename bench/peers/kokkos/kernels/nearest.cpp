// Kernels that look for what is least or near.
#include <cfloat>
#include "kernels.hpp"

namespace {

Result minloc() {
  using MinLoc = K::MinLoc<double, int>;
  const int n = size(1 << 24, 1 << 27, 3001);
  const Random<double> x0("x", 0, 1);
  const auto x = x0.view(n);

  MinLoc::value_type least;
  const double t = timed([&] {
    K::parallel_reduce(Range(0, n), KOKKOS_LAMBDA(int i, MinLoc::value_type& part) {
      if (x(i) < part.val) part.val = x(i), part.loc = i;
    }, MinLoc(least));
  });

  int place = 0;
  double value = x0(0);
  for (int i = 0; i < n; ++i)
    if (x0(i) < value) place = i, value = x0(i);
  Verdict v = verify(1, [&](int) { return std::pair(least.loc, place); });
  v.ok &= least.val == value;
  return {t, 8.0 * n, "GB/s", v};
}

Result kmeans() {
  int n = size(100000, 2000000, 101), clusters = 16, features = 34;
  const Random<float> point0("point", 0, 1), centre0("centre", 0, 1);
  const auto point = point0.view(n, features), centre = centre0.view(clusters, features);
  const Vec<int> member("member", n);

  const double t = timed([&] {
    K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) {
      int nearest = 0;
      float least = FLT_MAX;
      for (int c = 0; c < clusters; ++c) {
        float distance = 0;
        for (int f = 0; f < features; ++f) {
          const float d = point(i, f) - centre(c, f);
          distance += d * d;
        }
        if (distance < least) nearest = c, least = distance;
      }
      member(i) = nearest;
    });
  });

  // Rounding may decide between two centres, so the check is of the distance to the chosen one.
  const auto out = host(member);
  return {t, 1.0 * n * clusters, "Gpair/s", verify(n, [&](int i) {
    std::vector<float> distances(clusters);
    for (int p = 0; p < clusters * features; ++p) {
      const float d = point0(i, p % features) - centre0(p / features, p % features);
      distances[p / features] += d * d;
    }
    return std::pair(distances.at(out(i)), *std::min_element(distances.begin(), distances.end()));
  })};
}

struct Charge { float x, y, z, q; };

Result coulomb() {
  const int n = size(64, 128, 8), count = size(100, 500, 19);
  float spacing = 1.f / n, cutoff2 = 0.16f;
  const auto charge0 = KOKKOS_LAMBDA(int a) { return Charge{float(real(1, a)), float(real(2, a)), float(real(3, a)), float(real(4, a)) - 0.5f}; };
  const auto charges = tabulate(Vec<Charge>("charges", count), charge0);
  const View3<float> potential("potential", n, n, n);

  const double t = timed([&] {
    K::parallel_for(MD<3>({0, 0, 0}, {n, n, n}), KOKKOS_LAMBDA(int i, int j, int k) {
      const float x = spacing * i, y = spacing * j, z = spacing * k;
      float sum = 0;
      for (int a = 0; a < count; ++a) {
        const Charge c = charges(a);
        const float dx = c.x - x, dy = c.y - y, dz = c.z - z, r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff2) {
          const float s = 1 - r2 / cutoff2;
          sum += c.q * s * s / K::sqrt(r2);
        }
      }
      potential(i, j, k) = sum;
    });
  });

  const auto out = host(potential);
  return {t, 1.0 * n * n * n * count, "Gpair/s", verify(n * n * n, [&](int p) {
    const int i = p / n / n, j = p / n % n, k = p % n;
    float want = 0;
    for (int a = 0; a < count; ++a) {
      const Charge c = charge0(a);
      const float r = std::hypot(c.x - spacing * i, c.y - spacing * j, c.z - spacing * k), s = std::max(1 - r * r / cutoff2, 0.f);
      want += c.q * s * s / r;
    }
    return std::pair(out(i, j, k), want);
  })};
}

Kernel kernels[] = {{"minloc", minloc}, {"kmeans", kmeans}, {"coulomb", coulomb}};

}  // namespace
