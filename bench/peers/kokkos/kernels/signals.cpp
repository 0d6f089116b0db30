// Kernels that process signals and images.
#include "kernels.hpp"

namespace {

using Complex = K::complex<double>;

Result butterfly() {
  const int half = size(1 << 21, 1 << 24, 1 << 8), span = size(1024, 1024, 16);
  const auto in0 = KOKKOS_LAMBDA(int i) { return Complex(real(1, i), real(2, i)); };
  const auto twiddle0 = KOKKOS_LAMBDA(int k) { return Complex(K::cos(-pi * k / span), K::sin(-pi * k / span)); };
  const Vec<Complex> in = tabulate(Vec<Complex>("in", 2 * half), in0), twiddle = tabulate(Vec<Complex>("twiddle", span), twiddle0), out("out", 2 * half);

  const double t = timed([&] {
    K::parallel_for(Range(0, half), KOKKOS_LAMBDA(int i) {
      const int k = i & (span - 1);
      const Complex even = in(i), odd = in(i + half) * twiddle(k);
      out(2 * i - k) = even + odd;
      out(2 * i - k + span) = even - odd;
    });
  });

  const auto joined = host(out);
  auto mixture = [](Complex c) { return c.real() + 2 * c.imag(); };
  return {t, 64.0 * half, "GB/s", verify(2 * half, [&](int p) {
    const int i = p / (2 * span) * span + p % span;
    return std::pair(mixture(joined(p)), mixture(in0(i) + in0(i + half) * twiddle0(p % (2 * span))));
  })};
}

Result convolve() {
  constexpr int width = 5;
  const int n = size(1500, 8000, 23);
  const Random<float> image0("image", 0, 1), filter0("filter", -1, 1);
  const View2<float> image = image0.view(n + width - 1, n + width - 1), filter = filter0.view(width, width), filtered("filtered", n, n);

  const double t = timed([&] {
    K::parallel_for(MD<2>({0, 0}, {n, n}), KOKKOS_LAMBDA(int i, int j) {
      float sum = 0;
      for (int di = 0; di < width; ++di)
        for (int dj = 0; dj < width; ++dj) sum += filter(di, dj) * image(i + di, j + dj);
      filtered(i, j) = sum;
    });
  });

  const auto out = host(filtered);
  return {t, 8.0 * n * n, "GB/s", verify(n * n, [&](int p) {
    float want = 0;
    for (int d = 0; d < width * width; ++d) want += filter0(d / width, d % width) * image0(p / n + d / width, p % n + d % width);
    return std::pair(out(p / n, p % n), want);
  })};
}

Result sad() {
  constexpr int block = 8;
  const int n = size(48, 192, 3), window = size(17, 17, 5), shifts = window * window;
  const Random<uint8_t> frame0("frame", 0, 256), last0("last", 0, 256);
  const auto frame = frame0.view(n * block, n * block), last = last0.view(n * block + window, n * block + window);
  const View3<uint16_t> cost("cost", n, n, shifts);

  const double t = timed([&] {
    K::parallel_for(MD<3>({0, 0, 0}, {n, n, shifts}), KOKKOS_LAMBDA(int bi, int bj, int shift) {
      const int i = bi * block, j = bj * block, di = shift / window, dj = shift % window;
      int sum = 0;
      for (int y = 0; y < block; ++y)
        for (int x = 0; x < block; ++x) sum += K::abs(frame(i + y, j + x) - last(i + di + y, j + dj + x));
      cost(bi, bj, shift) = sum;
    });
  });

  const auto out = host(cost);
  return {t, 1.0 * cost.size() * block * block, "Gpair/s", verify(cost.size(), [&](int p) {
    const int bi = p / shifts / n, bj = p / shifts % n, shift = p % shifts;
    int want = 0;
    for (int pixel = 0; pixel < block * block; ++pixel) {
      const int i = bi * block + pixel / block, j = bj * block + pixel % block;
      want += std::abs(frame0(i, j) - last0(i + shift / window, j + shift % window));
    }
    return std::pair(out(bi, bj, shift), want);
  })};
}

Result mriq() {
  const int voxels = size(4096, 1 << 18, 101), samples = size(512, 1024, 19);
  const Random<float> place0("place", -0.5, 0.5), wave0("wave", -4, 4), power0("power", 0, 1);
  const auto place = place0.view(voxels, 3), wave = wave0.view(samples, 3);
  const Vec<float> power = power0.view(samples), re("re", voxels), im("im", voxels);

  const double t = timed([&] {
    K::parallel_for(Range(0, voxels), KOKKOS_LAMBDA(int i) {
      const float x = place(i, 0), y = place(i, 1), z = place(i, 2);
      float cosines = 0, sines = 0;
      for (int k = 0; k < samples; ++k) {
        const float phase = float(2 * pi) * (wave(k, 0) * x + wave(k, 1) * y + wave(k, 2) * z);
        cosines += power(k) * K::cos(phase);
        sines += power(k) * K::sin(phase);
      }
      re(i) = cosines, im(i) = sines;
    });
  });

  const auto res = host(re), ims = host(im);
  return {t, 1.0 * voxels * samples, "Gpair/s", verify(voxels, [&](int i) {
    double want = 0;
    for (int k = 0; k < samples; ++k) {
      const double phase = 2 * pi * (wave0(k, 0) * place0(i, 0) + wave0(k, 1) * place0(i, 1) + wave0(k, 2) * place0(i, 2));
      want += power0(k) * (std::cos(phase) + 2 * std::sin(phase));
    }
    return std::pair(res(i) + 2 * ims(i), want);
  })};
}

Kernel kernels[] = {{"butterfly", butterfly}, {"convolve", convolve}, {"sad", sad}, {"mriq", mriq}};

}  // namespace
