// ScatterView and UnorderedMap, on the data of bench/container.go.
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include "bench.hpp"

void scatter() {
  constexpr int n = gpu ? 1 << 26 : 1 << 25, bins = gpu ? 1 << 20 : 1 << 18;
  Vec<int> bin("bin", n);
  Vec<double> weight("weight", n), total("total", bins);
  K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { bin(i) = bits(1, i) % bins, weight(i) = bits(2, i) % 16; });
  std::vector<double> want(bins);
  for (int i = 0; i < n; ++i) want[bits(1, i) % bins] += bits(2, i) % 16;
  auto ok = [&] { auto got = host(total); return std::equal(want.begin(), want.end(), got.data()); };

  // On a GPU the ScatterView is the target itself, and all but the kernel does nothing.
  K::Experimental::ScatterView<double*> sums(total);
  auto step = [&](int points, auto kernel) {
    return timed(reps, [&] {
      K::parallel_for(Range(0, points), kernel);
      K::Experimental::contribute(total, sums);
      sums.reset_except(total);
    }, [&] { K::deep_copy(total, 0); });
  };
  double t = step(n, KOKKOS_LAMBDA(int i) { auto mine = sums.access(); mine(bin(i)) += weight(i); });
  report("scatter_add", t, n, "Gitem/s", ok());
#ifndef KOKKOS_ENABLE_CUDA
  t = step(n >> 12, [=](int block) {
    auto mine = sums.access();
    for (int i = block << 12; i < (block + 1) << 12; ++i) mine(bin(i)) += weight(i);
  });
  report("scatter_add_tuned", t, n, "Gitem/s", ok(), "one access() for 4096 items");
#endif
}

// The place of a query in the stream of keys.
KOKKOS_INLINE_FUNCTION int asked(int i, int n) { return bits(2, i) % n + i % 2 * n; }

void hashmap() {
  constexpr int n = gpu ? 1 << 24 : 1 << 22;
  Vec<u64> keys("keys", n), queries("queries", n);
  Vec<int> found("found", n);
  K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { keys(i) = bits(1, i), queries(i) = bits(1, asked(i, n)); });

  Best inserts, lookups;
  for (int room : {1, 2, 4}) {  // a roomier map has shorter chains, and finds a free entry sooner
    K::UnorderedMap<u64, int> map(room * n);
    double t = timed(reps, [&] { K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) { map.insert(keys(i), i); }); }, [&] { map.clear(); });
    bool ok = !map.failed_insert() && map.size() == n;
    if (room == 1) report("map_insert", t, n, "Gitem/s", ok);
    inserts.add(t, ok, "capacity " + to_string(room) + "n");

    const K::UnorderedMap<const u64, const int> frozen(map);  // a GPU reads it through the read-only cache
    poison(found);
    t = timed([&] {
      K::parallel_for(Range(0, n), KOKKOS_LAMBDA(int i) {
        const u32 at = frozen.find(queries(i));
        found(i) = at == K::UnorderedMapInvalidIndex ? -1 : frozen.value_at(at);
      });
    });
    auto got = host(found);
    ok = true;
    for (int i = 0; i < n; ++i) ok &= got(i) == (i % 2 ? -1 : asked(i, n));
    if (room == 1) report("map_lookup", t, n, "Gitem/s", ok);
    lookups.add(t, ok, "capacity " + to_string(room) + "n");
  }
  inserts.print("map_insert_tuned", n, "Gitem/s");
  lookups.print("map_lookup_tuned", n, "Gitem/s");
}

static Group groups[] = {{"scatter", scatter}, {"hashmap", hashmap}};
