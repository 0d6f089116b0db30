// What the kernels share. Each is the twin of one in the file of the same name in bench/internal/kernels, which describes it.
// A name that ends in 0 is the function that gives a view's initial elements, from which plain C++ computes the reference.
#pragma once
#include <type_traits>
#include <utility>
#include "../bench.hpp"

template <class T> using View2 = K::View<T**>;
template <class T> using View3 = K::View<T***>;
using Right = K::LayoutRight;

inline int size(int on_host, int on_gpu, int small) { return small_sizes ? small : gpu ? on_gpu : on_host; }

// The checksum lets the comparison see that the twins computed the same thing.
struct Verdict { bool ok; double checksum; };
struct Result { double seconds, work; const char* unit; Verdict verdict; };

// A group of one row.
struct Kernel : Group {
  Kernel(const char* name, Result (*kernel)()) : Group(name, [=] {
    const Result r = kernel();
    char note[32];
    std::snprintf(note, sizeof note, "checksum %.9g", r.verdict.checksum);
    report(name, r.seconds, r.work, r.unit, r.verdict.ok, note);
  }) {}
};

// Compares the n numbers of an output with their reference: all of them, or the first, the last and a random sample.
// at(p) returns the two, and the first one's type decides the error allowed.
template <class F> Verdict verify(int n, F at) {
  using T = decltype(at(0).first);
  constexpr int most_samples = 4096;
  constexpr double tolerance = std::is_same_v<T, double> ? 1e-10 : std::is_same_v<T, float> ? 1e-4 : 0;
  double worst = 0, largest = 0, checksum = 0;
  bool finite = true;
  for (int s = 0; s < std::min(n, most_samples); ++s) {
    const std::pair<double, double> sample = at(n <= most_samples || s == 0 ? s : s == 1 ? n - 1 : int(bits(0, s) % n));
    const auto [got, want] = sample;
    finite &= std::isfinite(got - want);
    worst = std::max(worst, std::fabs(got - want)), largest = std::max(largest, std::fabs(want));
    checksum += std::fabs(got) * real(1, s);
  }
  return {finite && worst <= tolerance * largest && largest > 0, checksum};
}

template <class V, class F> struct Tabulate {
  V v;
  F f;
  template <class... I> KOKKOS_FUNCTION void operator()(I... i) const { v(i...) = f(i...); }
};
// Fills v with the values of f.
template <class V, class F> V tabulate(V v, F f) {
  if constexpr (V::rank() == 1) K::parallel_for(Range(0, v.extent_int(0)), Tabulate<V, F>{v, f});
  else if constexpr (V::rank() == 2) K::parallel_for(MD<2>({0, 0}, {v.extent_int(0), v.extent_int(1)}), Tabulate<V, F>{v, f});
  else K::parallel_for(MD<3>({0, 0, 0}, {v.extent_int(0), v.extent_int(1), v.extent_int(2)}), Tabulate<V, F>{v, f});
  return v;
}

HD double noise(u64 stream, u64 i, u64 j = 0, u64 k = 0) { return real(stream, i + (j << 32) + (k << 48)); }

// Numbers in an interval, as a pure function of a label and of up to three indices, whatever a view's layout.
struct Source {
  const char* label;
  int stream = 0;
  double lo, width;
  Source(const char* label, double lo, double hi) : label(label), lo(lo), width(hi - lo) {
    for (const char* c = label; *c; ++c) stream = (31 * stream + *c) % 1000003;
  }
};
template <class T> struct Random : Source {
  using Source::Source;
  KOKKOS_FUNCTION T operator()(int i, int j = 0, int k = 0) const { return T(lo + width * noise(stream, i, j, k)); }
  Vec<T> view(int n) const { return tabulate(Vec<T>(std::string(label), n), *this); }
  template <class... Layout> auto view(int n0, int n1) const { return tabulate(K::View<T**, Layout...>(std::string(label), n0, n1), *this); }
  template <class... Layout> auto view(int n0, int n1, int n2) const { return tabulate(K::View<T***, Layout...>(std::string(label), n0, n1, n2), *this); }
};
// For kernels whose branches would be far less predictable on noise than in a simulation.
struct Smooth : Source {
  using Source::Source;
  KOKKOS_FUNCTION double operator()(int i, int j) const { return lo + width * (0.5 + 0.5 * K::sin(stream % 100 + 0.03 * i + 0.05 * j)); }
  View2<double> view(int n0, int n1) const { return tabulate(View2<double>(std::string(label), n0, n1), *this); }
};

template <class T> Vec<T> upload(const char* label, const std::vector<T>& data) {
  Vec<T> v(std::string(label), data.size());
  K::deep_copy(v, K::View<const T*, K::HostSpace>(data.data(), data.size()));
  return v;
}

constexpr double adiabatic = 1.4;  // the ratio of a gas's specific heats
constexpr double pi = 3.14159265358979323846;
