// Kernels of applications: Lennard-Jones forces, a lattice-Boltzmann step, Black-Scholes, Mandelbrot, and an array of structs.
#include "bench.hpp"
#ifndef KOKKOS_ENABLE_CUDA
#include <Kokkos_SIMD.hpp>
#endif

template <int R> using RowMajor = K::MDRangePolicy<K::Rank<R, K::Iterate::Right, K::Iterate::Right>, K::IndexType<int>>;

HD double atom_at(int i, int axis, int side) {
  return 1.058 * (axis == 0 ? i / side / side : axis == 1 ? i / side % side : i % side) + 0.2 * real(1 + axis, i);
}
void lennard_jones() {
  constexpr int side = gpu ? 96 : 48, n = side * side * side, most = 80;
  constexpr double cutoff = 2.5;
  K::View<int**> lists("neighbor", n, most);
  Vec<int> counts("count", n);
  auto hl = K::create_mirror_view(lists);
  auto hc = K::create_mirror_view(counts);
  double pairs = 0;
  for (int i = 0; i < n; pairs += hc(i++))
    for (int d = 0; d < 125; ++d) {
      const int dx = d / 25 - 2, dy = d / 5 % 5 - 2, dz = d % 5 - 2;
      const unsigned x = i / side / side + dx, y = i / side % side + dy, z = i % side + dz;
      if (d != 62 && dx * dx + dy * dy + dz * dz <= 6 && std::max({x, y, z}) < side) hl(i, hc(i)++) = (x * side + y) * side + z;
    }
  K::deep_copy(lists, hl), K::deep_copy(counts, hc);
  K::View<double* [3], K::LayoutRight> places("at", n), force("force", n);
  K::parallel_for(Range(0, 3 * n), KOKKOS_LAMBDA(int p) { places(p / 3, p % 3) = atom_at(p / 3, p % 3, side); });
  const K::View<const double* [3], K::LayoutRight, K::MemoryTraits<K::RandomAccess>> at = places;

  auto ok = [&] {
    auto h = host(force); bool right = true;
    for (int i = 0; i < n; i += 97) {
      double want[3] = {}, d[3];
      for (int k = 0; k < hc(i); ++k) {
        for (int a = 0; a < 3; ++a) d[a] = atom_at(i, a, side) - atom_at(hl(i, k), a, side);
        const double r = std::hypot(d[0], d[1], d[2]);
        for (int a = 0; a < 3 && r < cutoff; ++a) want[a] += (48 * std::pow(r, -14) - 24 * std::pow(r, -8)) * d[a];
      }
      for (int a = 0; a < 3; ++a) right &= std::fabs(h(i, a) - want[a]) <= 1e-8;
    }
    poison(force);
    return right;
  };
  auto plain = KOKKOS_LAMBDA(int i) {
    const double x = at(i, 0), y = at(i, 1), z = at(i, 2);
    double fx = 0, fy = 0, fz = 0;
    for (int k = 0, count = counts(i); k < count; ++k) {
      const int j = lists(i, k);
      const double dx = x - at(j, 0), dy = y - at(j, 1), dz = z - at(j, 2), r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < cutoff * cutoff) {
        const double s2 = 1 / r2, s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
        fx += dx * f, fy += dy * f, fz += dz * f;
      }
    }
    force(i, 0) = fx, force(i, 1) = fy, force(i, 2) = fz;
  };
  double t = timed([&] { K::parallel_for(Range(0, n), plain); });
  report("lj", t, pairs, "Gpair/s", ok());
#ifndef KOKKOS_ENABLE_CUDA
  t = timed([&] {
    K::parallel_for(Range(0, n), [=](int i) {
      const double *p = at.data(), x = at(i, 0), y = at(i, 1), z = at(i, 2);
      const int *list = &lists(i, 0), count = counts(i);
      double fx = 0, fy = 0, fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
      for (int k = 0; k < count; ++k) {
        const int j = 3 * list[k];
        const double dx = x - p[j], dy = y - p[j + 1], dz = z - p[j + 2], r2 = dx * dx + dy * dy + dz * dz;
        const double s2 = (r2 < cutoff * cutoff) / r2, s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
        fx += dx * f, fy += dy * f, fz += dz * f;
      }
      force(i, 0) = fx, force(i, 1) = fy, force(i, 2) = fz;
    });
  });
  report("lj_tuned", t, pairs, "Gpair/s", ok(), "omp simd over the neighbours");
#endif
}

// D3Q19. The tables are inside functions so that a GPU has them, and fold once the loops are unrolled.
HD constexpr int velocity(int q, int d) {
  constexpr int c[19][3] = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
                            {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
                            {1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};
  return c[q][d];
}
HD constexpr double weight(int q) { return q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36; }
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 19")
#endif
constexpr double omega = 1.7;

struct Collide {
  K::View<const double****, K::LayoutRight> from;
  K::View<double****, K::LayoutRight> to;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k) const {
    double f[19], rho = 0, ux = 0, uy = 0, uz = 0;
    UNROLLED
    for (int q = 0; q < 19; ++q) {
      rho += f[q] = from(q, i - velocity(q, 0), j - velocity(q, 1), k - velocity(q, 2));
      ux += velocity(q, 0) * f[q], uy += velocity(q, 1) * f[q], uz += velocity(q, 2) * f[q];
    }
    ux /= rho, uy /= rho, uz /= rho;
    const double base = 1 - 1.5 * (ux * ux + uy * uy + uz * uz);
    UNROLLED
    for (int q = 0; q < 19; ++q) {
      const double cu = velocity(q, 0) * ux + velocity(q, 1) * uy + velocity(q, 2) * uz;
      to(q, i, j, k) = f[q] + omega * (weight(q) * rho * (base + cu * (3 + 4.5 * cu)) - f[q]);
    }
  }
};
void lattice_boltzmann() {
  constexpr int n = gpu ? 194 : 130, m = n - 2, cells = n * n * n;
  K::View<double****, K::LayoutRight> from("from", 19, n, n, n), to("to", 19, n, n, n);
  double* data = from.data();
  K::parallel_for(Range(0, 19 * cells), KOKKOS_LAMBDA(int p) { data[p] = weight(p / cells) * (1 + 0.1 * real(1, p)); });
  const Collide collide{from, to};
  auto ok = [&] {
    auto h = host(to); bool right = true;
    for (int p = 0; p < m * m * m; p += 97) {
      const int i = 1 + p / m / m, j = 1 + p / m % m, k = 1 + p % m;
      double f[19], rho = 0, momentum[3] = {};
      for (int q = 0; q < 19; ++q) {
        rho += f[q] = weight(q) * (1 + 0.1 * real(1, ((q * n + i - velocity(q, 0)) * n + j - velocity(q, 1)) * n + k - velocity(q, 2)));
        for (int d = 0; d < 3; ++d) momentum[d] += velocity(q, d) * f[q];
      }
      for (int q = 0; q < 19; ++q) {
        double along = 0, square = 0;
        for (int d = 0; d < 3; ++d) along += velocity(q, d) * momentum[d], square += momentum[d] * momentum[d];
        right &= near(h(q, i, j, k), (1 - omega) * f[q] + omega * weight(q) * (rho + 3 * along + (4.5 * along * along - 1.5 * square) / rho));
      }
    }
    poison(to);
    return right;
  };
  const double bytes = 2.0 * 19 * 8 * m * m * m;
  double t = timed([&] { K::parallel_for(RowMajor<3>({1, 1, 1}, {n - 1, n - 1, n - 1}), collide); });
  report("lbm", t, bytes, "GB/s", ok());
  Best best;
#ifdef KOKKOS_ENABLE_CUDA
  for (Ints w : std::vector<Ints>{{1, 1, 64}, {1, 2, 64}, {1, 4, 32}, {1, 1, m}}) {
    t = timed([&] { K::parallel_for(RowMajor<3>({1, 1, 1}, {n - 1, n - 1, n - 1}, {w[0], w[1], w[2]}), collide); });
    best.add(t, ok(), "tile " + to_string(w[0]) + "x" + to_string(w[1]) + "x" + to_string(w[2]));
  }
  auto flat = KOKKOS_LAMBDA(int p) { collide(1 + p / (m * m), 1 + p / m % m, 1 + p % m); };
  t = timed([&] { K::parallel_for(Range(0, m * m * m), flat); });
  best.add(t, ok(), "a flat range");
#else
  t = timed([&] {
    K::parallel_for(Range(0, m * m), [=](int row) {
#pragma GCC ivdep
      for (int k = 1; k < n - 1; ++k) collide(1 + row / m, 1 + row % m, k);
    });
  });
  best.add(t, ok(), "a vectorised loop along each row");
#endif
  best.print("lbm_tuned", bytes, "GB/s");
}

struct ScalarMath {
  KOKKOS_FUNCTION static double exp(double x) { return K::exp(x); }
  KOKKOS_FUNCTION static double log(double x) { return K::log(x); }
  KOKKOS_FUNCTION static double erf(double x) { return K::erf(x); }
};
#if !defined(__CUDACC__) && !defined(__clang__) && defined(__x86_64__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
// Kokkos's SIMD types call these once for each lane. glibc has vector forms, but declares them only under -ffast-math.
#define VECTOR_MATH
#define VECTORISED(f) extern "C" double vector_##f(double) noexcept __asm__(#f) __attribute__((const, simd("notinbranch")));
VECTORISED(exp) VECTORISED(log) VECTORISED(erf)
struct VectorMath { static constexpr auto exp = vector_exp, log = vector_log, erf = vector_erf; };
#endif

constexpr double interest = 0.02, volatility = 0.3, sqrt_half = 0.70710678118654752;
template <class Math> struct Price {
  const double *spot, *strike, *years;
  double *call, *put;
  KOKKOS_FORCEINLINE_FUNCTION static double normal(double x) { return 0.5 + 0.5 * Math::erf(x * sqrt_half); }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const {
    const double s = spot[i], k = strike[i], t = years[i];
    const double spread = volatility * K::sqrt(t), discounted = k * Math::exp(-interest * t);
    const double d = (Math::log(s / k) + (interest + 0.5 * volatility * volatility) * t) / spread;
    const double price = s * normal(d) - discounted * normal(d - spread);
    call[i] = price, put[i] = price + discounted - s;
  }
};
void black_scholes() {
  const int n = 1 << (gpu ? 25 : 22);
  Vec<double> spot("spot", n), strike("strike", n), years("years", n), call("call", n), put("put", n);
  K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { spot(i) = 5 + 25 * real(1, i), strike(i) = 1 + 99 * real(2, i), years(i) = 0.25 + 9.75 * real(3, i); });
  auto ok = [&] {
    auto calls = host(call), puts = host(put); bool right = true;
    for (int i = 0; i < n; i += 7) {
      const double s = 5 + 25 * real(1, i), k = 1 + 99 * real(2, i), t = 0.25 + 9.75 * real(3, i);
      const double forward = s * std::exp(interest * t), spread = volatility * std::sqrt(t), d = std::log(forward / k) / spread;
      auto price = [&](double sign) {
        auto tail = [&](double x) { return std::erfc(-sign * x * sqrt_half) / 2; };
        return sign * s / forward * (forward * tail(d + spread / 2) - k * tail(d - spread / 2));
      };
      right &= std::fabs(calls(i) - price(1)) + std::fabs(puts(i) - price(-1)) <= 1e-11;
    }
    poison(call), poison(put);
    return right;
  };
  const Price<ScalarMath> plain{spot.data(), strike.data(), years.data(), call.data(), put.data()};
  double t = timed([&] { K::parallel_for(Range(0, n), plain); });
  report("blackscholes", t, n, "Gitem/s", ok());
#ifdef VECTOR_MATH
  const Price<VectorMath> vectorised{spot.data(), strike.data(), years.data(), call.data(), put.data()};
  t = timed([&] {
    K::parallel_for(Range(0, n >> 10), [=](int block) {
#pragma omp simd simdlen(8)
      for (int i = block << 10; i < (block + 1) << 10; ++i) vectorised(i);
    });
  });
  report("blackscholes_tuned", t, n, "Gitem/s", ok(), "omp simd, with glibc's vector math");
#endif
}

HD int escape_time(double cx, double cy) {
  int k = 0;
  for (double x = 0, y = 0; k < 256 && x * x + y * y <= 4; ++k) {
    const double next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  return k;
}
void mandelbrot() {
  constexpr int n = gpu ? 4096 : 1024;
  constexpr double step = 2.5 / n;
  K::View<int**, K::LayoutRight> turns("turns", n, n);
  auto ok = [&] {  // on the edge of the set, the count depends on which products were fused
    auto h = host(turns); int differ = 0;
    for (int p = 0; p < n * n; p += 13) differ += h(p / n, p % n) != escape_time(-2 + step * (p % n), -1.25 + step * (p / n));
    poison(turns);
    return differ <= n * n / 13 / 1000;
  };
  auto point = KOKKOS_LAMBDA(int i, int j) { turns(i, j) = escape_time(-2 + step * j, -1.25 + step * i); };
  double t = timed([&] { K::parallel_for(RowMajor<2>({0, 0}, {n, n}), point); });
  report("mandelbrot", t, 1.0 * n * n, "Gitem/s", ok());
  Best best;
#ifdef KOKKOS_ENABLE_CUDA
  for (Ints w : std::vector<Ints>{{8, 8}, {16, 8}, {4, 32}, {16, 16}}) {  // a compact warp diverges less
    t = timed([&] { K::parallel_for(RowMajor<2>({0, 0}, {n, n}, {w[0], w[1]}), point); });
    best.add(t, ok(), "tile " + to_string(w[0]) + "x" + to_string(w[1]));
  }
#else
  using Simd = K::Experimental::simd<double>;
  constexpr int W = Simd::size();
  t = timed([&] {
    K::parallel_for(K::RangePolicy<K::Schedule<K::Dynamic>, K::IndexType<int>>(0, n, K::ChunkSize(4)), [=](int i) {
      for (int j = 0; j < n; j += W) {
        const Simd cx([&](std::size_t l) { return -2 + step * (j + int(l)); }), cy = -1.25 + step * i;
        Simd x = 0.0, y = 0.0, count = 0.0;
        auto inside = x <= Simd(4.0);
        for (int k = 0; k < 256 && any_of(inside); ++k) {
          const Simd next = x * x - y * y + cx;
          y = (x + x) * y + cy, x = next;
          count = K::Experimental::condition(inside, count + Simd(1.0), count);
          inside = inside && x * x + y * y <= Simd(4.0);
        }
        for (int l = 0; l < W; ++l) turns(i, j + l) = count[l];
      }
    });
  });
  best.add(t, ok(), "dynamic rows, Kokkos SIMD, " + to_string(W) + " lanes");
#endif
  best.print("mandelbrot_tuned", 1.0 * n * n, "Gitem/s");
}

struct alignas(16) Particle { double position[3], velocity[3], mass, charge; };  // aligned, for a GPU's wide loads
HD Particle new_particle(int i) {
  Particle p{{}, {}, 1 + real(3, i), real(4, i) - 0.5};
  for (int d = 0; d < 3; ++d) p.position[d] = real(1, 3 * i + d), p.velocity[d] = real(2, 3 * i + d);
  return p;
}
void array_of_structs() {
  const int n = 1 << (gpu ? 25 : 22);
  constexpr double dt = 1e-3;
  const K::Array<double, 3> field{0.5, 1, 2};
  Vec<Particle> particles("particles", n);
  K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { particles(i) = new_particle(i); });
  auto push = KOKKOS_LAMBDA(int i) {
    Particle& p = particles(i);
    const double kick = dt * p.charge / p.mass;
    for (int d = 0; d < 3; ++d) p.position[d] += dt * (p.velocity[d] += kick * field[d]);
  };
  double steps = 0, t = timed([&] { ++steps; K::parallel_for(Range(0, n), push); });
  auto h = host(particles); bool ok = true;
  for (int i = 0; i < n; ++i) {
    const Particle first = new_particle(i);
    for (int d = 0; d < 3; ++d) {
      const double gain = dt * first.charge / first.mass * field[d] * steps;
      ok &= std::fabs(h(i).velocity[d] - first.velocity[d] - gain) <= 1e-12;
      ok &= std::fabs(h(i).position[d] - first.position[d] - dt * (steps * first.velocity[d] + gain * (steps + 1) / 2)) <= 1e-12;
    }
  }
  report("aos", t, 128.0 * n, "GB/s", ok);
}

// c = a + b over a cube, as a flat range and as one of rank 3.
void add() {
  constexpr int side = 128, n = side * side * side;
  using Cube = K::View<double***>;
  const Cube a = randomized(Cube("a", side, side, side), 1), b = randomized(Cube("b", side, side, side), 2), c("c", side, side, side);
  auto ok = [&] {
    auto h = host(c); bool right = true;
    for (int p = 0; p < n; ++p) right &= near(h.data()[p], real(1, p) + real(2, p));
    poison(c);
    return right;
  };
  const Vec<double> x(a.data(), n), y(b.data(), n), z(c.data(), n);
  auto flat = KOKKOS_LAMBDA(int p) { z(p) = x(p) + y(p); };
  double t = per_call(10, [&] { K::parallel_for(Range(0, n), flat); });
  report("add_flat", t, 24.0 * n, "GB/s", ok());
  auto point = KOKKOS_LAMBDA(int i, int j, int k) { c(i, j, k) = a(i, j, k) + b(i, j, k); };
  t = per_call(10, [&] { K::parallel_for(MD<3>({0, 0, 0}, {side, side, side}), point); });
  report("add_rank3", t, 24.0 * n, "GB/s", ok());
  Best best;
  for (Ints w : gpu ? std::vector<Ints>{{128, 2, 1}, {128, 4, 1}, {64, 2, 2}} : std::vector<Ints>{{1, side, side}, {4, 4, side}}) {
    t = per_call(10, [&] { K::parallel_for(MD<3>({0, 0, 0}, {side, side, side}, {w[0], w[1], w[2]}), point); });
    best.add(t, ok(), "tile " + to_string(w[0]) + "x" + to_string(w[1]) + "x" + to_string(w[2]));
  }
  best.print("add_rank3_tuned", 24.0 * n, "GB/s");
}

static Group groups[] = {{"lj", lennard_jones}, {"lbm", lattice_boltzmann}, {"blackscholes", black_scholes},
                         {"mandelbrot", mandelbrot}, {"aos", array_of_structs}, {"add", add}};
