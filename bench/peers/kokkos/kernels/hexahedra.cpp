// Meshes of distorted hexahedra, as in LULESH. Bit a of a corner's number is its side along axis a.
#include "kernels.hpp"

namespace {

struct Vector { double x, y, z; };
HD Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HD Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HD Vector operator*(Vector a, double s) { return {s * a.x, s * a.y, s * a.z}; }
HD double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HD Vector cross(Vector a, Vector b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
double mixture(Vector a) { return a.x + 2 * a.y + 3 * a.z; }
using Corners = K::Array<Vector, 8>;

HD Vector node_at(int i, int j, int k) { return {i + 0.3 * noise(1, i, j, k), j + 0.3 * noise(2, i, j, k), k + 0.3 * noise(3, i, j, k)}; }

struct Lattice {
  int n;
  int cells() const { return n * n * n; }
  int nodes() const { return (n + 1) * (n + 1) * (n + 1); }
  KOKKOS_FUNCTION int node(int cell, int c) const {
    return ((cell / n / n + (c & 1)) * (n + 1) + cell / n % n + (c >> 1 & 1)) * (n + 1) + cell % n + (c >> 2);
  }
  KOKKOS_FUNCTION Vector place(int node) const { return node_at(node / (n + 1) / (n + 1), node / (n + 1) % (n + 1), node % (n + 1)); }
  Corners corners(int cell) const {
    Corners p;
    for (int c = 0; c < 8; ++c) p[c] = place(node(cell, c));
    return p;
  }
};

HD double cell_volume(const Corners& p) {
  const Vector a = p[7] - p[1], b = p[7] - p[2], c = p[7] - p[4], d = p[6] - p[0], e = p[5] - p[0], f = p[3] - p[0];
  return (dot(a + d, cross(b, f)) + dot(d, cross(b + e, c)) + dot(a, cross(e, c + f))) / 12;
}

Result volumes() {
  const int n = size(128, 320, 9), m = n + 1;
  const View3<double> x("x", m, m, m), y("y", m, m, m), z("z", m, m, m), volume("volume", n, n, n);
  K::parallel_for(MD<3>({0, 0, 0}, {m, m, m}), KOKKOS_LAMBDA(int i, int j, int k) {
    const Vector p = node_at(i, j, k);
    x(i, j, k) = p.x, y(i, j, k) = p.y, z(i, j, k) = p.z;
  });

  const double t = timed([&] {
    K::parallel_for(MD<3>({0, 0, 0}, {n, n, n}), KOKKOS_LAMBDA(int i, int j, int k) {
      Corners p;
      for (int c = 0; c < 8; ++c) {
        const int ci = i + (c & 1), cj = j + (c >> 1 & 1), ck = k + (c >> 2);
        p[c] = {x(ci, cj, ck), y(ci, cj, ck), z(ci, cj, ck)};
      }
      volume(i, j, k) = cell_volume(p);
    });
  });

  const auto out = host(volume);
  return {t, 32.0 * n * n * n, "GB/s", verify(n * n * n, [&](int cell) {
    return std::pair(out(cell / n / n, cell / n % n, cell % n), cell_volume(Lattice{n}.corners(cell)));
  })};
}

struct Mesh {
  View2<int> node;
  Vec<double> x, y, z;
  KOKKOS_FUNCTION Corners gather(int cell, const Vec<double>& x, const Vec<double>& y, const Vec<double>& z) const {
    Corners p;
    for (int c = 0; c < 8; ++c) {
      const int i = node(cell, c);
      p[c] = {x(i), y(i), z(i)};
    }
    return p;
  }
};
Mesh new_mesh(Lattice l) {
  const Mesh m{View2<int>("node", l.cells(), 8), Vec<double>("x", l.nodes()), Vec<double>("y", l.nodes()), Vec<double>("z", l.nodes())};
  K::parallel_for(Range(0, 8 * l.cells()), KOKKOS_LAMBDA(int p) { m.node(p / 8, p % 8) = l.node(p / 8, p % 8); });
  K::parallel_for(Range(0, l.nodes()), KOKKOS_LAMBDA(int i) {
    const Vector p = l.place(i);
    m.x(i) = p.x, m.y(i) = p.y, m.z(i) = p.z;
  });
  return m;
}

HD double side(int corner, int axis) { return 2 * (corner >> axis & 1) - 1; }

// Returns the volume.
HD double gradients(const Corners& p, Corners& by) {
  Vector edge[3] = {};
  for (int axis = 0; axis < 3; ++axis)
    for (int c = 0; c < 8; ++c) edge[axis] = edge[axis] + p[c] * (0.25 * side(c, axis));
  const Vector face[3] = {cross(edge[1], edge[2]), cross(edge[2], edge[0]), cross(edge[0], edge[1])};
  for (int c = 0; c < 8; ++c) {
    by[c] = {};
    for (int axis = 0; axis < 3; ++axis) by[c] = by[c] + face[axis] * (0.25 * side(c, axis));
  }
  return dot(edge[0], face[0]);
}

HD Corners hourglass_forces(const Corners& p, const Corners& velocity, double stiffness) {
  constexpr double modes[4][8] = {{1, -1, -1, 1, 1, -1, -1, 1}, {1, 1, -1, -1, -1, -1, 1, 1}, {1, -1, 1, -1, -1, 1, -1, 1}, {-1, 1, 1, -1, 1, -1, -1, 1}};
  Corners by, force{};
  const double volume = gradients(p, by), coefficient = -stiffness / K::cbrt(volume);
  for (int m = 0; m < 4; ++m) {
    Vector moment{}, rate{};
    for (int c = 0; c < 8; ++c) moment = moment + p[c] * modes[m][c];
    moment = moment * (1 / volume);
    double shape[8];
    for (int c = 0; c < 8; ++c) {
      shape[c] = modes[m][c] - dot(by[c], moment);
      rate = rate + velocity[c] * shape[c];
    }
    for (int c = 0; c < 8; ++c) force[c] = force[c] + rate * (coefficient * shape[c]);
  }
  return force;
}

Result hourglass() {
  const Lattice l{size(56, 128, 5)};
  const Mesh m = new_mesh(l);
  const Random<double> u0("u", -1, 1), v0("v", -1, 1), w0("w", -1, 1), stiffness0("stiffness", 0.01, 0.02);
  const auto u = u0.view(l.nodes()), v = v0.view(l.nodes()), w = w0.view(l.nodes()), stiffness = stiffness0.view(l.cells());
  const View3<double> force("force", l.cells(), 8, 3);

  const double t = timed([&] {
    K::parallel_for(Range(0, l.cells()), KOKKOS_LAMBDA(int cell) {
      const Corners f = hourglass_forces(m.gather(cell, m.x, m.y, m.z), m.gather(cell, u, v, w), stiffness(cell));
      for (int c = 0; c < 8; ++c) force(cell, c, 0) = f[c].x, force(cell, c, 1) = f[c].y, force(cell, c, 2) = f[c].z;
    });
  });

  const auto out = host(force);
  return {t, 1.0 * l.cells(), "Gitem/s", verify(8 * l.cells(), [&](int p) {
    const int cell = p / 8, corner = p % 8;
    Corners velocity;
    for (int c = 0; c < 8; ++c) velocity[c] = {u0(l.node(cell, c)), v0(l.node(cell, c)), w0(l.node(cell, c))};
    return std::pair(mixture({out(cell, corner, 0), out(cell, corner, 1), out(cell, corner, 2)}),
                     mixture(hourglass_forces(l.corners(cell), velocity, stiffness0(cell))[corner]));
  })};
}

Result stress() {
  const int n = size(56, 160, 5);
  const Lattice l{n};
  const Mesh m = new_mesh(l);
  const Random<double> pressure0("pressure", 1, 2);
  const auto pressure = pressure0.view(l.cells());
  const View2<double> force("force", l.nodes(), 3);

  const double t = timed(reps, [&] {
    K::parallel_for(Range(0, l.cells()), KOKKOS_LAMBDA(int cell) {
      Corners by;
      gradients(m.gather(cell, m.x, m.y, m.z), by);
      for (int c = 0; c < 8; ++c) {
        const int i = m.node(cell, c);
        const Vector f = by[c] * pressure(cell);
        K::atomic_add(&force(i, 0), f.x), K::atomic_add(&force(i, 1), f.y), K::atomic_add(&force(i, 2), f.z);
      }
    });
  }, [&] { K::deep_copy(force, 0); });

  const auto out = host(force);
  return {t, 1.0 * l.cells(), "Gitem/s", verify(l.nodes(), [&](int node) {
    double want = 0;
    for (int c = 0; c < 8; ++c) {
      const int i = node / (n + 1) / (n + 1) - (c & 1), j = node / (n + 1) % (n + 1) - (c >> 1 & 1), k = node % (n + 1) - (c >> 2);
      if (std::min({i, j, k}) < 0 || std::max({i, j, k}) >= n) continue;
      const int cell = (i * n + j) * n + k;
      Corners by;
      gradients(l.corners(cell), by);
      want += pressure0(cell) * mixture(by[c]);
    }
    return std::pair(mixture({out(node, 0), out(node, 1), out(node, 2)}), want);
  })};
}

Kernel kernels[] = {{"volumes", volumes}, {"hourglass", hourglass}, {"stress", stress}};

}  // namespace
