// What the back end needs of the OpenMP run time, beside kernels.
#include <omp.h>
#include <stddef.h>

int grain_devices(void) {
  // A device that is a CPU has teams of a few real threads, which should sleep between launches.
  kmp_set_defaults("KMP_TEAMS_THREAD_LIMIT=1024|OMP_NUM_THREADS=8|KMP_BLOCKTIME=1");
  return omp_get_num_devices();
}

// A run time that cannot use a device may run its code on the host instead, and say nothing.
int grain_offloads(int device) {
  int on_host = 1;
#pragma omp target device(device) map(from : on_host)
  on_host = omp_is_initial_device();
  return !on_host;
}

void *grain_alloc(int device, size_t n) { return omp_target_alloc(n, device); }
void grain_free(int device, void *p) { omp_target_free(p, device); }

int grain_copy(int device, void *dst, const void *src, size_t n, int to_host, int from_host) {
  const int host = omp_get_initial_device();
  return omp_target_memcpy(dst, src, n, 0, 0, to_host ? host : device, from_host ? host : device);
}

void grain_zero(int device, char *p, size_t n, int teams, int threads) {
  const size_t words = (size_t)p % 8 ? 0 : n / 8, pieces = n - 7 * words;
#pragma omp target teams distribute parallel for device(device) is_device_ptr(p) num_teams(teams) thread_limit(threads)
  for (size_t i = 0; i < pieces; i++) {
    if (i < words) ((unsigned long long *)p)[i] = 0;
    else p[7 * words + i] = 0;
  }
}
