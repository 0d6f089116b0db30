// The fluxes of finite-volume schemes for Euler's equations.
#include "kernels.hpp"

namespace {

struct Gas {
  double mass, along, across, energy;
  KOKKOS_FUNCTION double pressure() const { return (adiabatic - 1) * (energy - 0.5 * (along * along + across * across) / mass); }
};

HD double square(double x) { return x * x; }

// gcc would leave this as a call, whereas grain inlines every function.
KOKKOS_FORCEINLINE_FUNCTION double weno5(double a, double b, double c, double d, double e) {
  const double w0 = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
  const double w1 = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
  const double w2 = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
  return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}

KOKKOS_FORCEINLINE_FUNCTION Gas reconstruct(const Gas& a, const Gas& b, const Gas& c, const Gas& d, const Gas& e) {
  return {weno5(a.mass, b.mass, c.mass, d.mass, e.mass), weno5(a.along, b.along, c.along, d.along, e.along),
          weno5(a.across, b.across, c.across, d.across, e.across), weno5(a.energy, b.energy, c.energy, d.energy, e.energy)};
}

HD Gas hllc(const Gas& l, const Gas& r) {
  const double ul = l.along / l.mass, ur = r.along / r.mass, pl = l.pressure(), pr = r.pressure();
  const double cl = K::sqrt(adiabatic * pl / l.mass), cr = K::sqrt(adiabatic * pr / r.mass);
  const double sl = K::min(ul - cl, ur - cr), sr = K::max(ul + cl, ur + cr);
  const double contact = (pr - pl + l.along * (sl - ul) - r.along * (sr - ur)) / (l.mass * (sl - ul) - r.mass * (sr - ur));
  Gas g = l;
  double u = ul, p = pl, s = sl;
  if (contact < 0) g = r, u = ur, p = pr, s = sr;
  const Gas f{g.along, g.along * u + p, g.across * u, (g.energy + p) * u};
  if (sl >= 0 || sr <= 0) return f;
  const double ratio = (s - u) / (s - contact), energy = ratio * (g.energy + (contact - u) * (g.mass * contact + p / (s - u)));
  return {f.mass + s * (ratio - 1) * g.mass, f.along + s * (ratio * g.mass * contact - g.along),
          f.across + s * (ratio - 1) * g.across, f.energy + s * (energy - g.energy)};
}

struct GasWaves {
  Smooth mass{"mass", 1, 2}, along{"along", -2, 2}, across{"across", -1, 1}, energy{"energy", 4, 5};
  KOKKOS_FUNCTION Gas operator()(int i, int j) const { return {mass(i, j), along(i, j), across(i, j), energy(i, j)}; }
};

Result weno() {
  const int n = size(600, 3000, 23);
  const GasWaves state0;
  const View2<Gas> state = tabulate(View2<Gas>("state", n, n + 5), state0), flux("flux", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      const Gas left = reconstruct(state(i, j), state(i, j + 1), state(i, j + 2), state(i, j + 3), state(i, j + 4));
      const Gas right = reconstruct(state(i, j + 5), state(i, j + 4), state(i, j + 3), state(i, j + 2), state(i, j + 1));
      flux(i, j) = hllc(left, right);
    });
  });

  const auto out = host(flux);
  auto mixture = [](const Gas& g) { return g.mass + 2 * g.along + 3 * g.across + 4 * g.energy; };
  return {t, 1.0 * n * n, "Gitem/s", verify(n * n, [&](int p) {
    Gas s[6];
    for (int d = 0; d < 6; ++d) s[d] = state0(p / n, p % n + d);
    return std::pair(mixture(out(p / n, p % n)), mixture(hllc(reconstruct(s[0], s[1], s[2], s[3], s[4]), reconstruct(s[5], s[4], s[3], s[2], s[1]))));
  })};
}

HD K::Array<double, 4> air_flux(const double (&cells)[4][4], double density, double theta, double viscosity) {
  double face[4], third[4];
  for (int q = 0; q < 4; ++q) {
    const double* s = cells[q];
    face[q] = (7 * (s[1] + s[2]) - s[0] - s[3]) / 12;
    third[q] = s[3] - s[0] + 3 * (s[1] - s[2]);
  }
  const double rho = face[0] + density, u = face[1] / rho, w = face[2] / rho, temperature = (face[3] + theta) / rho;
  const double pressure = K::pow(rho * temperature, adiabatic);
  return {rho * u - viscosity * third[0], rho * u * u + pressure - viscosity * third[1],
          rho * u * w - viscosity * third[2], rho * u * temperature - viscosity * third[3]};
}

Result weather() {
  const int nx = size(1200, 4000, 26), nz = nx / 2;
  double viscosity = -0.05;
  const Random<double> state0("state", -0.1, 0.1), density0("density", 1, 2), theta0("theta", 1, 2);
  const View3<double> state = state0.view(nx + 3, nz, 4), flux("flux", nx, nz, 4);
  const auto density = density0.view(nz), theta = theta0.view(nz);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {nx, nz}), KOKKOS_LAMBDA(int i, int k) {
      double cells[4][4];
      for (int q = 0; q < 4; ++q)
        for (int s = 0; s < 4; ++s) cells[q][s] = state(i + s, k, q);
      const auto f = air_flux(cells, density(k), theta(k), viscosity);
      for (int q = 0; q < 4; ++q) flux(i, k, q) = f[q];
    });
  });

  const auto out = host(flux);
  return {t, 1.0 * nx * nz, "Gitem/s", verify(nx * nz * 4, [&](int p) {
    const int i = p / 4 / nz, k = p / 4 % nz;
    double cells[4][4];
    for (int c = 0; c < 16; ++c) cells[c / 4][c % 4] = state0(i + c % 4, k, c / 4);
    return std::pair(out(i, k, p % 4), air_flux(cells, density0(k), theta0(k), viscosity)[p % 4]);
  })};
}

using Five = K::Array<float, 5>;
using Normal = K::Array<float, 3>;

struct Fluid {
  Five q;
  float pressure, fastest;
  // state is a view, or the function that gives its elements.
  template <class State> KOKKOS_FUNCTION Fluid(const State& state, int i) : q{state(i, 0), state(i, 1), state(i, 2), state(i, 3), state(i, 4)} {
    const float speed2 = (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) / (q[0] * q[0]);
    pressure = float(adiabatic - 1) * (q[4] - 0.5f * q[0] * speed2);
    fastest = K::sqrt(speed2) + K::sqrt(float(adiabatic) * pressure / q[0]);
  }
  KOKKOS_FUNCTION Five through(const Normal& n) const {
    const float p = pressure, u = (q[1] * n[0] + q[2] * n[1] + q[3] * n[2]) / q[0];
    return {q[0] * u, q[1] * u + p * n[0], q[2] * u + p * n[1], q[3] * u + p * n[2], (q[4] + p) * u};
  }
};

HD Five smoothed_flux(const Fluid& here, const Fluid& there, const Normal& n) {
  const float viscosity = 0.1f * K::sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]) * (here.fastest + there.fastest);
  const Five a = here.through(n), b = there.through(n);
  Five flux;
  for (int k = 0; k < 5; ++k) flux[k] = 0.5f * (a[k] + b[k]) + viscosity * (here.q[k] - there.q[k]);
  return flux;
}

Result cfd() {
  const int n = size(1 << 18, 1 << 23, 301);
  const auto state0 = KOKKOS_LAMBDA(int i, int k) { return float(1 + 0.5 * noise(1, i, k) + k / 4 * 5); };
  const auto neighbor0 = KOKKOS_LAMBDA(int i, int face) {
    const u64 r = bits(2, 4 * i + face);
    return r >> 58 == 0 ? -1 : (i + int(r % 2048)) % n;
  };
  const Random<float> normal0("normal", -1, 1);
  const View2<float> state = tabulate(View2<float>("state", n, 5), state0), flux("flux", n, 5);
  const auto neighbor = tabulate(View2<int>("neighbor", n, 4), neighbor0);
  const auto normal = normal0.view(n, 4, 3);

  const double t = timed([&] {
    K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) {
      const Fluid here(state, i);
      float sum[5] = {};
      for (int face = 0; face < 4; ++face) {
        const Normal area{normal(i, face, 0), normal(i, face, 1), normal(i, face, 2)};
        if (const int other = neighbor(i, face); other >= 0) {
          const Five f = smoothed_flux(here, Fluid(state, other), area);
          for (int k = 0; k < 5; ++k) sum[k] += f[k];
        } else {
          for (int k = 0; k < 3; ++k) sum[1 + k] += area[k] * here.pressure;
        }
      }
      for (int k = 0; k < 5; ++k) flux(i, k) = sum[k];
    });
  });

  const auto out = host(flux);
  return {t, 1.0 * n, "Gitem/s", verify(5 * n, [&](int p) {
    const int i = p / 5, k = p % 5;
    float want = 0;
    for (int face = 0; face < 4; ++face) {
      const Normal area{normal0(i, face, 0), normal0(i, face, 1), normal0(i, face, 2)};
      if (const int other = neighbor0(i, face); other >= 0) want += smoothed_flux(Fluid(state0, i), Fluid(state0, other), area)[k];
      else if (k >= 1 && k <= 3) want += area[k - 1] * Fluid(state0, i).pressure;
    }
    return std::pair(out(i, k), want);
  })};
}

Kernel kernels[] = {{"weno", weno}, {"weather", weather}, {"cfd", cfd}};

}  // namespace
