// Kernels in which the data decide which memory a point touches, and how much.
#include "kernels.hpp"

namespace {

struct Columns {
  int n, reach;
  KOKKOS_FUNCTION int operator()(int row, int e) const { return (row + int(bits(2, e) % reach)) % n; }
};
struct Graph {
  Ints start0;
  Columns column0;
  Vec<int> start, column;
};
Graph new_graph(int n, int reach, u64 (*length)(u64 bits)) {
  Ints start0(n + 1);
  for (int row = 0; row < n; ++row) start0[row + 1] = start0[row] + length(bits(1, row));
  const Columns column0{n, reach};
  const Vec<int> start = upload("start", start0), column("column", start0[n]);
  K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int row) {
    for (int e = start(row); e < start(row + 1); ++e) column(e) = column0(row, e);
  });
  return {start0, column0, start, column};
}

Result spmv_uneven() {
  constexpr int rows_per_team = 64, lanes = 8;
  const int n = size(1 << 18, 1 << 21, 301);
  const Graph g = new_graph(n, 4096, [](u64 bits) -> u64 { return 1 + 4096 / (1 + bits % 1024); });
  const Vec<int> start = g.start, column = g.column;
  const Random<double> value0("value", -1, 1), x0("x", -1, 1);
  const Vec<double> value = value0.view(column.size()), x = x0.view(n), y("y", n);

  const double t = timed([&] {
    K::parallel_for(Teams((n + rows_per_team - 1) / rows_per_team, K::AUTO, lanes), KOKKOS_LAMBDA(const Team& team) {
      const int first = team.league_rank() * rows_per_team;
      K::parallel_for(K::TeamThreadRange(team, first, K::min(first + rows_per_team, n)), [&](int row) {
        double sum;
        K::parallel_reduce(K::ThreadVectorRange(team, start(row), start(row + 1)), [&](int e, double& part) { part += value(e) * x(column(e)); }, sum);
        K::single(K::PerThread(team), [&] { y(row) = sum; });
      });
    });
  });

  const auto out = host(y);
  return {t, 12.0 * column.size() + 20.0 * n, "GB/s", verify(n, [&](int row) {
    double want = 0;
    for (int e = g.start0[row]; e < g.start0[row + 1]; ++e) want += value0(e) * x0(g.column0(row, e));
    return std::pair(out(row), want);
  })};
}

Result bfs() {
  constexpr int unseen = -1;
  const int n = size(1 << 19, 1 << 22, 301);
  const Graph g = new_graph(n, n, [](u64 bits) -> u64 { return 2 + bits % 9; });
  Ints levels(n, unseen);
  levels[0] = 0;
  const Vec<int> start = g.start, column = g.column, first = upload("first", levels), level("level", n);

  const double t = timed(reps, [&] {
    for (int depth = 0, reached = 1; reached > 0; ++depth)
      K::parallel_reduce(Range(0, n), KOKKOS_LAMBDA(int v, int& count) {
        if (K::atomic_load(&level(v)) != depth) return;
        for (int e = start(v); e < start(v + 1); ++e) {
          int* other = &level(column(e));
          if (K::atomic_load(other) == unseen && K::atomic_compare_exchange(other, int(unseen), depth + 1) == unseen) ++count;
        }
      }, reached);
  }, [&] { K::deep_copy(level, first); });

  Ints queue{0};
  for (size_t head = 0; head < queue.size(); ++head)
    for (int v = queue[head], e = g.start0[v]; e < g.start0[v + 1]; ++e)
      if (const int other = g.column0(v, e); levels[other] == unseen) levels[other] = levels[v] + 1, queue.push_back(other);
  const auto out = host(level);
  return {t, 1.0 * column.size(), "Gitem/s", verify(n, [&](int v) { return std::pair(out(v), levels[v]); })};
}

Result compact() {
  const int n = size(1 << 22, 1 << 26, 3001);
  float threshold = 0.75f;
  const Random<float> x0("x", 0, 1);
  const auto x = x0.view(n);
  const Vec<int> kept("kept", n);

  int count;
  const double t = timed([&] {
    K::parallel_scan(Range(0, n), KOKKOS_LAMBDA(int i, int& before, bool final) {
      const int keep = x(i) > threshold;
      if (final && keep) kept(before) = i;
      before += keep;
    }, count);
  });

  Ints places;
  for (int i = 0; i < n; ++i)
    if (x0(i) > threshold) places.push_back(i);
  const auto out = host(kept);
  Verdict v = verify(places.size(), [&](int p) { return std::pair(out(p), places[p]); });
  v.ok &= count == int(places.size());
  return {t, 1.0 * n, "Gitem/s", v};
}

Result xsbench() {
  constexpr int reactions = 5, materials = 12, most = 34;
  const int lookups = size(1 << 14, 1 << 21, 101), nuclides = 68, points = size(11303, 11303, 37);
  const auto grid0 = KOKKOS_LAMBDA(int nuclide, int k) { return (k + noise(1, nuclide, k)) / points; };
  const Random<double> micro0("micro", 0, 1), share0("share", 0, 1), energy0("energy", 0.1, 0.9);
  const Random<int> count0("count", 4, most + 1), member0("member", 0, nuclides), material0("material", 0, materials);
  const auto grid = tabulate(Mat("grid", nuclides, points), grid0);
  const auto micro = micro0.view<Right>(nuclides, points, reactions);
  const auto count = count0.view(materials), material = material0.view(lookups);
  const auto member = member0.view(materials, most);
  const auto energy = energy0.view(lookups);
  const View2<double> share = share0.view(materials, most), macro("macro", lookups, reactions);

  const double t = timed([&] {
    K::parallel_for(Range(0, lookups), KOKKOS_LAMBDA(int i) {
      const double e = energy(i);
      const int m = material(i);
      double sum[reactions] = {};
      for (int j = 0; j < count(m); ++j) {
        int nuclide = member(m, j), lo = 0, hi = points - 1;
        while (hi - lo > 1) {
          const int mid = (lo + hi) / 2;
          if (grid(nuclide, mid) > e) hi = mid;
          else lo = mid;
        }
        const double f = (e - grid(nuclide, lo)) / (grid(nuclide, hi) - grid(nuclide, lo));
        for (int r = 0; r < reactions; ++r) sum[r] += share(m, j) * ((1 - f) * micro(nuclide, lo, r) + f * micro(nuclide, hi, r));
      }
      for (int r = 0; r < reactions; ++r) macro(i, r) = sum[r];
    });
  });

  const auto out = host(macro);
  return {t, 1.0 * lookups, "Gitem/s", verify(lookups * reactions, [&](int p) {
    const int i = p / reactions, r = p % reactions, m = material0(i);
    double e = energy0(i), want = 0;
    for (int j = 0; j < count0(m); ++j) {
      int nuclide = member0(m, j), k = e * points;
      k -= grid0(nuclide, k) > e;
      const double slope = (micro0(nuclide, k + 1, r) - micro0(nuclide, k, r)) / (grid0(nuclide, k + 1) - grid0(nuclide, k));
      want += share0(m, j) * (micro0(nuclide, k, r) + slope * (e - grid0(nuclide, k)));
    }
    return std::pair(out(i, r), want);
  })};
}

Kernel kernels[] = {{"spmv_uneven", spmv_uneven}, {"bfs", bfs}, {"compact", compact}, {"xsbench", xsbench}};

}  // namespace
