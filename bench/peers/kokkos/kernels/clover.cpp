// Steps of compressible hydrodynamics on a staggered mesh, of the kinds in CloverLeaf.
#include "kernels.hpp"

namespace {

HD double face_value(double upwind, double donor, double downwind, double sigma) {
  const double behind = donor - upwind, ahead = downwind - donor;
  if (behind * ahead <= 0) return donor;
  const double a = K::fabs(behind), b = K::fabs(ahead);
  return donor + (1 - sigma) * K::copysign(K::min(K::min(a, b), ((1 + sigma) * a + (2 - sigma) * b) / 6), ahead);
}

Result advect() {
  const int n = size(1440, 4800, 23), faces = n - 3;
  const Smooth flow0("flow", -0.2, 0.2), volume0("volume", 0.9, 1.1), density0("density", 1, 2), energy0("energy", 1, 3);
  const auto flow = flow0.view(n, n), volume = volume0.view(n, n), density = density0.view(n, n), energy = energy0.view(n, n);
  const View2<double> mass_flux("mass flux", n, n), energy_flux("energy flux", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 2}, {n, n - 1}), KOKKOS_LAMBDA(int i, int j) {
      int upwind = j + 1, donor = j, downwind = j - 1;
      if (flow(i, j) > 0) upwind = j - 2, donor = j - 1, downwind = j;
      double sigma = K::fabs(flow(i, j)) / volume(i, donor);
      const double mass = flow(i, j) * face_value(density(i, upwind), density(i, donor), density(i, downwind), sigma);
      sigma = K::fabs(mass) / (density(i, donor) * volume(i, donor));
      mass_flux(i, j) = mass;
      energy_flux(i, j) = mass * face_value(energy(i, upwind), energy(i, donor), energy(i, downwind), sigma);
    });
  });

  const auto masses = host(mass_flux), energies = host(energy_flux);
  return {t, 48.0 * n * faces, "GB/s", verify(n * faces, [&](int p) {
    const int i = p / faces, j = 2 + p % faces, step = flow0(i, j) > 0 ? 1 : -1, donor = j - (step > 0);
    auto carried = [&](const Smooth& f, double flux, double held) {
      return flux * face_value(f(i, donor - step), f(i, donor), f(i, donor + step), std::fabs(flux) / held);
    };
    const double mass = carried(density0, flow0(i, j), volume0(i, donor));
    return std::pair(masses(i, j) + energies(i, j), mass + carried(energy0, mass, density0(i, donor) * volume0(i, donor)));
  })};
}

Result ideal_gas() {
  const int n = size(1920, 4800, 23);
  const Random<double> density0("density", 1, 2), energy0("energy", 1, 3);
  const auto density = density0.view(n, n), energy = energy0.view(n, n);
  const View2<double> pressure("pressure", n, n), sound("sound", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      const double rho = density(i, j), v = 1 / rho, p = (adiabatic - 1) * rho * energy(i, j);
      const double by_energy = (adiabatic - 1) * rho, by_volume = -rho * p;
      pressure(i, j) = p;
      sound(i, j) = K::sqrt(v * v * (p * by_energy - by_volume));
    });
  });

  const auto pressures = host(pressure), sounds = host(sound);
  return {t, 32.0 * n * n, "GB/s", verify(n * n, [&](int p) {
    const int i = p / n, j = p % n;
    const double heat = (adiabatic - 1) * energy0(i, j);
    return std::pair(pressures(i, j) + sounds(i, j), density0(i, j) * heat + std::sqrt(adiabatic * heat));
  })};
}

struct Totals {
  double volume = 0, mass = 0, internal = 0, kinetic = 0, pressure = 0;
  KOKKOS_FUNCTION Totals& operator+=(const Totals& b) {
    volume += b.volume, mass += b.mass, internal += b.internal, kinetic += b.kinetic, pressure += b.pressure;
    return *this;
  }
};

Result summary() {
  const int n = size(1440, 3840, 23);
  const Random<double> volume0("volume", 0.9, 1.1), density0("density", 1, 2), energy0("energy", 1, 3), pressure0("pressure", 1, 2);
  const Random<double> u0("u", -1, 1), v0("v", -1, 1);
  const auto volume = volume0.view(n, n), density = density0.view(n, n), energy = energy0.view(n, n), pressure = pressure0.view(n, n);
  const auto u = u0.view(n + 1, n + 1), v = v0.view(n + 1, n + 1);

  Totals sum;
  const double t = timed([&] {
    K::parallel_reduce(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j, Totals& part) {
      double speed2 = 0;
      for (int ci = i; ci <= i + 1; ++ci)
        for (int cj = j; cj <= j + 1; ++cj) speed2 += 0.25 * (u(ci, cj) * u(ci, cj) + v(ci, cj) * v(ci, cj));
      const double size = volume(i, j), mass = size * density(i, j);
      part += Totals{size, mass, mass * energy(i, j), 0.5 * mass * speed2, size * pressure(i, j)};
    }, sum);
  });

  auto square = [&](int i, int j) { return u0(i, j) * u0(i, j) + v0(i, j) * v0(i, j); };
  Totals all;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      const double size = volume0(i, j), mass = size * density0(i, j);
      const double corners = square(i, j) + square(i, j + 1) + square(i + 1, j) + square(i + 1, j + 1);
      all += Totals{size, mass, mass * energy0(i, j), mass * corners / 8, size * pressure0(i, j)};
    }
  double Totals::* const fields[] = {&Totals::volume, &Totals::mass, &Totals::internal, &Totals::kinetic, &Totals::pressure};
  return {t, 48.0 * n * n, "GB/s", verify(5, [&](int p) { return std::pair(sum.*fields[p], all.*fields[p]); })};
}

HD double stable_step(double width, double sound, double viscosity, double density, double left, double right, double bottom, double top) {
  constexpr double tiny = 1e-16;
  double step = 0.7 * width / K::max(K::sqrt(sound * sound + 2 * viscosity / density), tiny);
  step = K::min(step, 0.5 * width / K::max(K::max(K::fabs(left), K::fabs(right)), tiny));
  step = K::min(step, 0.5 * width / K::max(K::max(K::fabs(bottom), K::fabs(top)), tiny));
  const double divergence = (right - left + top - bottom) / width;
  if (divergence < -tiny) step = K::min(step, -0.7 / divergence);
  return step;
}

Result timestep() {
  const int n = size(1440, 3840, 23);
  const double width = 10.0 / n;
  const Random<double> sound0("sound", 1, 2), viscosity0("viscosity", 0, 1), density0("density", 1, 2);
  const auto sound = sound0.view(n, n), viscosity = viscosity0.view(n, n), density = density0.view(n, n);
  const auto u = Smooth("u", -1, 1).view(n + 1, n + 1), v = Smooth("v", -1, 1).view(n + 1, n + 1);

  double step;
  const double t = timed([&] {
    K::parallel_reduce(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j, double& least) {
      least = K::min(least, stable_step(width, sound(i, j), viscosity(i, j), density(i, j),
                                        0.5 * (u(i, j) + u(i, j + 1)), 0.5 * (u(i + 1, j) + u(i + 1, j + 1)),
                                        0.5 * (v(i, j) + v(i + 1, j)), 0.5 * (v(i, j + 1) + v(i + 1, j + 1))));
    }, K::Min<double>(step));
  });

  const auto us = host(u), vs = host(v);  // the waves would take long to compute again
  double least = INFINITY;
  for (int p = 0; p < n * n; ++p) {
    const int i = gpu ? p % n : p / n, j = gpu ? p / n : p % n;  // in the order of memory
    least = std::min(least, stable_step(width, sound0(i, j), viscosity0(i, j), density0(i, j),
                                        (us(i, j) + us(i, j + 1)) / 2, (us(i + 1, j) + us(i + 1, j + 1)) / 2,
                                        (vs(i, j) + vs(i + 1, j)) / 2, (vs(i, j + 1) + vs(i + 1, j + 1)) / 2));
  }
  return {t, 40.0 * n * n, "GB/s", verify(1, [&](int) { return std::pair(step, least); })};
}

Kernel kernels[] = {{"advect", advect}, {"ideal_gas", ideal_gas}, {"summary", summary}, {"timestep", timestep}};

}  // namespace
