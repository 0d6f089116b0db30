// Kernels in which each step needs the one before, either from launch to launch or inside a point.
#include "kernels.hpp"

namespace {

Ints dijkstra(int n, int from, const Random<int>& edge) {
  Ints distance(n), done(n);
  for (int j = 0; j < n; ++j) distance[j] = edge(from, j);
  for (int turn = 0; turn < n; ++turn) {
    int nearest = -1;
    for (int j = 0; j < n; ++j)
      if (!done[j] && (nearest < 0 || distance[j] < distance[nearest])) nearest = j;
    done[nearest] = true;
    for (int j = 0; j < n; ++j) distance[j] = std::min(distance[j], distance[nearest] + edge(nearest, j));
  }
  return distance;
}

Result floyd() {
  const int n = size(300, 1500, 19);
  const Random<int> edge0("edge", 1, 10000);
  const View2<int> edge = edge0.view(n, n), distance("distance", n, n);

  const double t = timed(reps, [&] {
    for (int k = 0; k < n; ++k)
      K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
        const int through = distance(i, k) + distance(k, j);
        if (through < distance(i, j)) distance(i, j) = through;
      });
  }, [&] { K::deep_copy(distance, edge); });

  const auto out = host(distance);
  const int from[] = {0, n / 2, n - 1};
  std::vector<Ints> shortest;
  for (int vertex : from) shortest.push_back(dijkstra(n, vertex, edge0));
  return {t, 1.0 * n * n * n, "Gitem/s", verify(3 * n, [&](int p) { return std::pair(out(from[p / n], p % n), shortest[p / n][p % n]); })};
}

Result pathfinder() {
  const int rows = size(64, 64, 5), n = size(200000, 2000000, 301);
  const Random<int> wall0("wall", 0, 10);
  const auto wall = wall0.view<Right>(rows, n);
  Vec<int> cost("cost", n), next("next", n);

  const double t = timed(reps, [&] {
    for (int row = 0; row < rows; ++row) {
      K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int j) {
        next(j) = wall(row, j) + K::min(K::min(cost(K::max(j - 1, 0)), cost(j)), cost(K::min(j + 1, n - 1)));
      });
      std::swap(cost, next);
    }
  }, [&] { K::deep_copy(cost, 0); });

  const auto out = host(cost);
  return {t, 1.0 * rows * n, "Gitem/s", verify(n, [&](int j) {
    Ints cone(2 * rows + 1);  // the costs of the columns from which j can be reached, which are two fewer in each row
    for (int row = 0, reach = rows - 1; row < rows; ++row, --reach)
      for (int c = 0, column = j - reach; c <= 2 * reach; ++c, ++column)
        cone[c] = column >= 0 && column < n ? wall0(row, column) + std::min({cone[c], cone[c + 1], cone[c + 2]}) : INT32_MAX;
    return std::pair(out(j), cone[0]);
  })};
}

Result tridiagonal() {
  const int systems = size(30000, 300000, 37), n = size(64, 64, 9);
  const Random<double> lower0("lower", -1, 0), diagonal0("diagonal", 2, 3), upper0("upper", -1, 0), rhs0("rhs", -1, 1);
  const auto lower = lower0.view(systems, n), diagonal = diagonal0.view(systems, n), upper = upper0.view(systems, n), rhs = rhs0.view(systems, n);
  const View2<double> factor("factor", systems, n), x("x", systems, n);

  const double t = timed([&] {
    K::parallel_for(Range(0, systems), KOKKOS_LAMBDA(int s) {
      factor(s, 0) = upper(s, 0) / diagonal(s, 0);
      x(s, 0) = rhs(s, 0) / diagonal(s, 0);
      for (int k = 1; k < n; ++k) {
        const double scale = 1 / (diagonal(s, k) - lower(s, k) * factor(s, k - 1));
        factor(s, k) = upper(s, k) * scale;
        x(s, k) = (rhs(s, k) - lower(s, k) * x(s, k - 1)) * scale;
      }
      for (int k = n - 2; k >= 0; --k) x(s, k) -= factor(s, k) * x(s, k + 1);
    });
  });

  const auto out = host(x);
  return {t, 48.0 * systems * n, "GB/s", verify(systems * n, [&](int p) {
    const int s = p / n, k = p % n;
    double right = rhs0(s, k), middle = diagonal0(s, k);
    // Eliminating from one end removes the term of that side from equation k.
    auto eliminate = [&](int end, int step, const Random<double>& behind, const Random<double>& ahead) {
      double value = 0, slope = 0;
      for (int i = end; i != k; i += step) {
        const double pivot = diagonal0(s, i) - behind(s, i) * slope;
        value = (rhs0(s, i) - behind(s, i) * value) / pivot, slope = ahead(s, i) / pivot;
      }
      right -= behind(s, k) * value, middle -= behind(s, k) * slope;
    };
    eliminate(0, 1, lower0, upper0), eliminate(n - 1, -1, upper0, lower0);
    return std::pair(out(s, k), right / middle);
  })};
}

Kernel kernels[] = {{"floyd", floyd}, {"pathfinder", pathfinder}, {"tridiagonal", tridiagonal}};

}  // namespace
