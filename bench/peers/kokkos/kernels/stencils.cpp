// Stencils in two dimensions.
#include "kernels.hpp"

namespace {

auto clamped(int n, Random<float> f) {
  return [=](int i, int j) { return f(std::clamp(i, 0, n - 1), std::clamp(j, 0, n - 1)); };
}

Result hotspot() {
  const int n = size(2400, 8000, 23);
  float step = 0.5f, along_x = 0.2f, along_y = 0.3f, to_air = 0.01f, air = 20;
  const Random<float> heat0("temperature", 40, 80), power0("power", 0, 2);
  const View2<float> heat = heat0.view(n, n), power = power0.view(n, n), next("next", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      const float here = heat(i, j);
      const float dx = heat(K::max(i - 1, 0), j) + heat(K::min(i + 1, n - 1), j) - 2 * here;
      const float dy = heat(i, K::max(j - 1, 0)) + heat(i, K::min(j + 1, n - 1)) - 2 * here;
      next(i, j) = here + step * (power(i, j) + along_x * dx + along_y * dy + to_air * (air - here));
    });
  });

  const auto out = host(next);
  const auto at = clamped(n, heat0);
  return {t, 12.0 * n * n, "GB/s", verify(n * n, [&](int p) {
    const int i = p / n, j = p % n;
    const float gain = power0(i, j) + along_x * (at(i - 1, j) + at(i + 1, j)) + along_y * (at(i, j - 1) + at(i, j + 1)) + to_air * air;
    return std::pair(out(i, j), at(i, j) * (1 - step * (2 * along_x + 2 * along_y + to_air)) + step * gain);
  })};
}

HD float diffusivity(float here, float north, float south, float west, float east, float speckle) {
  const float n = north - here, s = south - here, w = west - here, e = east - here;
  const float gradient2 = (n * n + s * s + w * w + e * e) / (here * here), laplacian = (n + s + w + e) / here;
  const float mean = 1 + 0.25f * laplacian, variation = (0.5f * gradient2 - 0.0625f * laplacian * laplacian) / (mean * mean);
  return K::min(K::max(1 / (1 + (variation - speckle) / (speckle * (1 + speckle))), 0.f), 1.f);
}

Result srad() {
  const int n = size(1500, 6000, 23);
  float speckle = 0.05f, rate = 0.125f;
  const Random<float> image0("image", 1, 2.7);
  const View2<float> image = image0.view(n, n), c("diffusivity", n, n), next("next", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      const int north = K::max(i - 1, 0), south = K::min(i + 1, n - 1), west = K::max(j - 1, 0), east = K::min(j + 1, n - 1);
      c(i, j) = diffusivity(image(i, j), image(north, j), image(south, j), image(i, west), image(i, east), speckle);
    });
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      const int north = K::max(i - 1, 0), south = K::min(i + 1, n - 1), west = K::max(j - 1, 0), east = K::min(j + 1, n - 1);
      const float here = image(i, j);
      const float inflow = c(i, j) * (image(north, j) + image(i, west) - 2 * here) +
                           c(south, j) * (image(south, j) - here) + c(i, east) * (image(i, east) - here);
      next(i, j) = here + rate * inflow;
    });
  });

  const auto out = host(next);
  const auto at = clamped(n, image0);
  auto flux = [&](int i, int j, int di, int dj) {
    return diffusivity(at(i, j), at(i - 1, j), at(i + 1, j), at(i, j - 1), at(i, j + 1), speckle) * (at(i, j) - at(i - di, j - dj));
  };
  return {t, 20.0 * n * n, "GB/s", verify(n * n, [&](int p) {
    const int i = p / n, j = p % n;
    return std::pair(out(i, j), at(i, j) + rate * (flux(i + 1, j, 1, 0) - flux(i, j, 1, 0) + flux(i, j + 1, 0, 1) - flux(i, j, 0, 1)));
  })};
}

Result fdtd() {
  const int n = size(1500, 4000, 23);
  double courant = 0.5;
  const Random<double> ez0("ez", -1, 1), medium0("medium", 0.2, 0.5);
  const View2<double> first = ez0.view(n + 1, n + 1), medium = medium0.view(n, n), ez("ez", n + 1, n + 1), hx("hx", n, n), hy("hy", n, n);

  const double t = timed(reps, [&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      hx(i, j) -= courant * (ez(i, j + 1) - ez(i, j));
      hy(i, j) += courant * (ez(i + 1, j) - ez(i, j));
    });
    K::parallel_for(MD<2>({1, 1}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      ez(i, j) += medium(i, j) * (hy(i, j) - hy(i - 1, j) - hx(i, j) + hx(i, j - 1));
    });
  }, [&] { K::deep_copy(ez, first), K::deep_copy(hx, 1), K::deep_copy(hy, 2); });

  const auto out = host(ez);
  return {t, 80.0 * n * n, "GB/s", verify((n + 1) * (n + 1), [&](int p) {
    const int i = p / (n + 1), j = p % (n + 1);
    double want = ez0(i, j);
    if (std::min(i, j) > 0 && std::max(i, j) < n)
      want += medium0(i, j) * courant * (ez0(i - 1, j) + ez0(i + 1, j) + ez0(i, j - 1) + ez0(i, j + 1) - 4 * want);
    return std::pair(out(i, j), want);
  })};
}

Kernel kernels[] = {{"hotspot", hotspot}, {"srad", srad}, {"fdtd", fdtd}};

}  // namespace
