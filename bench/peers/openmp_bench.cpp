// The rows dot and mdreduce3 as OpenMP reduction clauses: the peer of the space omp. Build it with the clang that omp uses:
//   clang++-19 -O3 -std=c++17 -fopenmp -fopenmp-offload-mandatory --offload-arch=sm_90 -foffload-lto openmp_bench.cpp
// Its one argument, -small, checks the results at tiny sizes. Each row is the best of the run time's own grid and several others.
#include <omp.h>

#include "common.hpp"

namespace {

int reps = 21;

double* random_vector(int n, int stream) {
  auto* v = static_cast<double*>(omp_target_alloc(n * sizeof(double), omp_get_default_device()));
  if (!v) std::fprintf(stderr, "no room for %d numbers on the device\n", n), std::exit(1);
#pragma omp target teams distribute parallel for is_device_ptr(v)
  for (int i = 0; i < n; ++i) v[i] = real(stream, i);
  return v;
}

// Times reduce(teams), where 0 teams leaves the grid to the run time.
template <class Reduce> void row(const char* name, double bytes, double want, Reduce reduce) {
  Best best;
  for (int teams : {0, 512, 1024, 2048, 4096, 16384}) {
    double got = 0;
    const double t = median_seconds(reps, [] {}, [&] { got = reduce(teams); }, [] {});
    best.add(t, near(got, want), teams ? std::to_string(teams) + " teams of 256" : "default grid");
  }
  best.print(name, bytes, "GB/s");
}

void dot(int n) {
  double *x = random_vector(n, 1), *y = random_vector(n, 2);
  row("dot", 16.0 * n, dot_ref(n), [=](int teams) {
    double sum = 0;
    if (teams == 0) {
#pragma omp target teams distribute parallel for reduction(+ : sum) is_device_ptr(x, y)
      for (int i = 0; i < n; ++i) sum += x[i] * y[i];
    } else {
#pragma omp target teams distribute parallel for reduction(+ : sum) is_device_ptr(x, y) num_teams(teams) thread_limit(256)
      for (int i = 0; i < n; ++i) sum += x[i] * y[i];
    }
    return sum;
  });
  omp_target_free(x, omp_get_default_device());
  omp_target_free(y, omp_get_default_device());
}

void mdreduce3(int n0, int n1, int n2) {
  const int n = n0 * n1 * n2;
  double* v = random_vector(n, 1);
  long double want = 0;
  for (int i = 0; i < n; ++i) want += real(1, i);
  row("mdreduce3", 8.0 * n, want, [=](int teams) {
    double sum = 0;
    if (teams == 0) {
#pragma omp target teams distribute parallel for collapse(3) reduction(+ : sum) is_device_ptr(v)
      for (int k = 0; k < n2; ++k)
        for (int j = 0; j < n1; ++j)
          for (int i = 0; i < n0; ++i) sum += v[(k * n1 + j) * n0 + i];
    } else {
#pragma omp target teams distribute parallel for collapse(3) reduction(+ : sum) is_device_ptr(v) num_teams(teams) thread_limit(256)
      for (int k = 0; k < n2; ++k)
        for (int j = 0; j < n1; ++j)
          for (int i = 0; i < n0; ++i) sum += v[(k * n1 + j) * n0 + i];
    }
    return sum;
  });
  omp_target_free(v, omp_get_default_device());
}

}  // namespace

int main(int argc, char** argv) {
  const bool small = argc == 2 && std::string(argv[1]) == "-small";
  if (argc > 1 && !small) return std::fprintf(stderr, "usage: %s [-small]\n", argv[0]), 2;
  int on_host = 1;
  if (omp_get_num_devices() > 0) {
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
  }
  if (on_host) return std::fprintf(stderr, "there is no offload device for this program's target\n"), 1;

  std::printf("# OpenMP reduction clause, clang %d, sizes %s\n", __clang_major__, small ? "small" : "gpu");
  if (small) reps = 1;
  dot(small ? 10007 : 1 << 27);
  small ? mdreduce3(30, 77, 13) : mdreduce3(512, 512, 256);
  return failures != 0;
}
