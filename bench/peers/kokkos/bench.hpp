// What every group of the Kokkos benchmark uses (Kokkos 4.6 or later; OpenMP or CUDA).
// A plain row is the default policy; "_tuned" is the best of a small sweep or an expert's rewrite.
#pragma once
#include <Kokkos_Core.hpp>
#include <functional>
#include <map>
#include "../common.hpp"

namespace K = Kokkos;
using Exec = K::DefaultExecutionSpace;
using Range = K::RangePolicy<K::IndexType<int>>;
using Teams = K::TeamPolicy<K::IndexType<int>>;
using Team = Teams::member_type;
template <int R> using MD = K::MDRangePolicy<K::Rank<R>, K::IndexType<int>>;
template <class T> using Vec = K::View<T*>;
template <class T> using Scratch = K::View<T, K::LayoutRight, Exec::scratch_memory_space, K::MemoryTraits<K::Unmanaged>>;
using Mat = K::View<double**, K::LayoutRight>;
using Ints = std::vector<int>;
using std::to_string;
constexpr bool gpu = !K::SpaceAccessibility<Exec, K::HostSpace>::accessible;
constexpr int reps = gpu ? 21 : 11;
inline bool small_sizes = false;  // to check results rather than to measure; only hydro and the groups in kernels/ have such sizes

template <class F, class P> double timed(int n, F f, P prep) { return median_seconds(n, [] { Exec().fence(); }, f, prep); }
template <class F> double timed(F f) { return timed(reps, f, [] {}); }
template <class F> double per_call(int calls, F f) { return timed([&] { for (int c = 0; c < calls; ++c) f(); }) / calls; }
template <class V> auto host(const V& v) { return K::create_mirror_view_and_copy(K::HostSpace(), v); }
template <class V> void poison(const V& v) { K::deep_copy(v, -7); }
// Static, since nvcc keeps the host side of a KOKKOS_LAMBDA in each file: a copy merged by the linker calls a null pointer.
template <class V> static V randomized(V v, u64 s) {  // fills in memory order
  double* p = v.data();
  K::parallel_for(Range(0, v.span()), KOKKOS_LAMBDA(int i) { p[i] = real(s, i); });
  return v;
}
static inline Vec<double> random_vec(int n, u64 s) { return randomized(Vec<double>("v", n), s); }

// A file adds its group to the program by defining one of these: static Group group("name", run);
struct Group {
  static auto& all() { static std::map<std::string, std::function<void()>> by_name; return by_name; }
  Group(const char* name, std::function<void()> run) { all()[name] = run; }
};
