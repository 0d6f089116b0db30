// The twin of examples/hydro/euler, which explains the scheme: the same kernels and arithmetic, in the same order.
// All fields have one shape, so a point is its offset in any of them, and the step along the contiguous axis is a constant.
#include "bench.hpp"
#ifndef NO_KOKKOS_GRAPH  // define it for a Kokkos whose library has no graphs
#include <Kokkos_Graph.hpp>
#endif

namespace hydro {

constexpr int ghosts = 2;
constexpr double adiabatic = 1.4, end_time = 0.2, courant = 0.6, linear = 0.2, quadratic = 1;
constexpr double left_density = 1, left_pressure = 1, right_density = 0.125, right_pressure = 0.1;
constexpr int fast = gpu ? 0 : 1, slow = 1 - fast;  // the axes, as in the space's default layout

struct Field {
  double* data;
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int p) const { return data[p]; }
  KOKKOS_FORCEINLINE_FUNCTION double rise(int p, int along) const { return data[p + along] - data[p]; }
  KOKKOS_FORCEINLINE_FUNCTION double pair(int p, int along) const { return data[p] + data[p + along]; }
};

struct Layout { bool staggered[2], odd[2]; };
constexpr Layout in_cells{};
constexpr Layout on_faces(int axis) { return {{axis == 0, axis == 1}, {axis == 0, axis == 1}}; }
constexpr Layout on_nodes(int axis) { return {{true, true}, {axis == 0, axis == 1}}; }

struct Box { int lo[2], hi[2]; };
struct Clock { double time, step, stable; };

// What the kernels capture.
struct Flow {
  int cells, extent;
  double width;
  Clock* clock;
  Field density, energy, pressure, viscosity, mass, energy_flux, node_flux, push;
  Field velocity[2], new_velocity[2], volume_flux[2], mass_flux[2];

  KOKKOS_FORCEINLINE_FUNCTION int stride(int axis) const { return axis == fast ? 1 : extent; }
  KOKKOS_FORCEINLINE_FUNCTION int point(int i, int j) const { return i * stride(0) + j * stride(1); }
  Box own(Layout l) const { return {{ghosts, ghosts}, {ghosts + cells + l.staggered[0], ghosts + cells + l.staggered[1]}}; }

  KOKKOS_FORCEINLINE_FUNCTION double around_node(Field f, int p) const {
    const int corner = p - stride(0) - stride(1);
    return (f.pair(corner, stride(1)) + f.pair(corner + stride(0), stride(1))) / 4;
  }
  KOKKOS_FORCEINLINE_FUNCTION double outflow(int p) const {
    const int x = stride(0), y = stride(1);
    return ((velocity[0].rise(p, x) + velocity[0].rise(p + y, x)) + (velocity[1].rise(p, y) + velocity[1].rise(p + x, y))) / 2;
  }
};

// Every load comes before the choices, so that a compiler can make vectors of it.
KOKKOS_FORCEINLINE_FUNCTION double carried(Field f, int p, int along, double share) {
  const double a = f[p - 2 * along], b = f[p - along], c = f[p], d = f[p + along];
  const bool back = share < 0;
  const double giver = back ? c : b, middle = (back ? b : c) - giver, far = giver - (back ? d : a);
  return middle * far <= 0 ? giver : giver + (1 - K::fabs(share)) * middle * far / (middle + far);
}

// These run a function of a point under each policy. With an accumulator, they find the least of its values.
template <class F> struct Tiled {
  int extent;
  F f;
  KOKKOS_FORCEINLINE_FUNCTION int point(int i, int j) const { return fast == 0 ? i + j * extent : i * extent + j; }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j) const { f(point(i, j)); }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, double& least) const { least = K::min(least, double(f(point(i, j)))); }
};
template <class F> struct Flat {
  int first, extent;
  unsigned length;
  F f;
  KOKKOS_FORCEINLINE_FUNCTION int point(unsigned k) const { return first + k / length * extent + k % length; }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int k) const { f(point(k)); }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int k, double& least) const { least = K::min(least, double(f(point(k)))); }
};
template <class F> struct Rows {  // for a CPU, where ThreadVectorRange asks GCC for no vectors
  int first, extent, length;
  F f;
  void operator()(const Team& team) const {
    const F body = f;  // a copy, which no store can alias
    const int start = first + team.league_rank() * extent, end = start + length;
#pragma omp simd
    for (int p = start; p < end; ++p) body(p);
  }
  void operator()(const Team& team, double& least) const {
    const F body = f;
    const int start = first + team.league_rank() * extent, end = start + length;
    double m = least;
#pragma omp simd reduction(min : m)
    for (int p = start; p < end; ++p) {
      const double x = body(p);
      m = x < m ? x : m;
    }
    least = m;
  }
};

struct Shape {
  enum { tiles, flat, rows } kind = tiles;
  int along = 0, across = 0;  // a tile's points on the contiguous axis and on the other, or 0 for Kokkos's choice
  std::string name() const { return kind == flat ? "flat" : kind == rows ? "rows" : "tile " + to_string(along) + "x" + to_string(across); }
};

using Least = K::Min<double, Exec::memory_space>;

// A Queue launches kernels in one shape, or adds them to a graph.
struct Queue {
  int extent;
  Shape shape;
#ifndef NO_KOKKOS_GRAPH
  K::Experimental::GraphNodeRef<Exec>* last = nullptr;
#endif

  template <class Policy, class F, class... Reducer> void add(Policy policy, F f, Reducer... into) const {
#ifndef NO_KOKKOS_GRAPH
    if (last) {
      if constexpr (sizeof...(into) == 0) *last = last->then_parallel_for(policy, f);
      else *last = last->then_parallel_reduce(policy, f, into...);
      return;
    }
#endif
    if constexpr (sizeof...(into) == 0) K::parallel_for(policy, f);
    else K::parallel_reduce(policy, f, into...);
  }

  template <class F, class... Reducer> void over(Box b, F f, Reducer... into) const {
    const int first = b.lo[slow] * extent + b.lo[fast], length = b.hi[fast] - b.lo[fast], lines = b.hi[slow] - b.lo[slow];
    if (shape.kind == Shape::flat) return add(Range(0, lines * length), Flat<F>{first, extent, unsigned(length), f}, into...);
#ifndef __CUDACC__
    if (shape.kind == Shape::rows) return add(Teams(lines, 1), Rows<F>{first, extent, length, f}, into...);
#endif
    int tile[2];
    tile[fast] = shape.along, tile[slow] = shape.across;
    add(MD<2>({b.lo[0], b.lo[1]}, {b.hi[0], b.hi[1]}, {tile[0], tile[1]}), Tiled<F>{extent, f}, into...);
  }
};

void mirror(const Queue& q, const Flow& f, Field field, Layout l) {
  for (int axis : {0, 1}) {
    const int first = ghosts, last = f.own(l).hi[axis] - 1, on_wall = l.staggered[axis], along = f.stride(axis), across = f.stride(1 - axis);
    const double sign = l.odd[axis] ? -1 : 1;
    q.add(Range(0, f.extent), KOKKOS_LAMBDA(int line) {
      for (int depth = 0; depth < ghosts; ++depth) {
        const int p = line * across;
        const double low = field[p + (first + on_wall + depth) * along], high = field[p + (last - on_wall - depth) * along];
        field[p + (first - 1 - depth) * along] = sign * low, field[p + (last + 1 + depth) * along] = sign * high;
      }
    });
  }
}

void fill(const Queue& q, const Flow& f) {
  q.add(Range(0, f.cells * f.cells), KOKKOS_LAMBDA(int k) {
    const int i = k / f.cells, j = k % f.cells, beyond = i + j + 1 - f.cells, p = f.point(ghosts + i, ghosts + j);
    const double left = beyond < 0 ? 1 : beyond > 0 ? 0 : 0.5, rho = left * left_density + (1 - left) * right_density;
    f.density[p] = rho, f.energy[p] = (left * left_pressure + (1 - left) * right_pressure) / (adiabatic - 1) / rho;
  });
  mirror(q, f, f.density, in_cells), mirror(q, f, f.energy, in_cells);
}

template <int axis> void accelerate(const Queue& q, const Flow& f) {
  q.over(f.own(on_nodes(axis)), KOKKOS_LAMBDA(int p) {
    const int along = f.stride(axis), across = f.stride(1 - axis);
    const double gradient = (f.pressure.rise(p - along, along) + f.pressure.rise(p - along - across, along)) / (2 * f.width);
    f.new_velocity[axis][p] = f.velocity[axis][p] - f.clock->step * gradient / f.around_node(f.density, p);
  });
}

template <int axis> void displace(const Queue& q, const Flow& f) {
  q.over(f.own(on_faces(axis)), KOKKOS_LAMBDA(int p) {
    const int across = f.stride(1 - axis);
    f.volume_flux[axis][p] = (f.velocity[axis].pair(p, across) + f.new_velocity[axis].pair(p, across)) * f.clock->step / (4 * f.width);
  });
}

void move(const Queue& q, const Flow& f) {
  const Box cells = f.own(in_cells);
  q.over(cells, KOKKOS_LAMBDA(int p) {
    const double closing = K::max(-f.outflow(p), 0.0);
    f.viscosity[p] = f.density[p] * closing * (linear * K::sqrt(adiabatic * (adiabatic - 1) * f.energy[p]) + quadratic * closing);
  });
  q.over(cells, KOKKOS_LAMBDA(int p)->double {
    const double signal = K::sqrt(adiabatic * (adiabatic - 1) * f.energy[p] + 2 * f.viscosity[p] / f.density[p]);
    return courant * f.width / (signal + K::max(K::fabs(f.velocity[0][p]), K::fabs(f.velocity[1][p])));
  }, Least(Least::result_view_type(&f.clock->stable)));
  q.add(Range(0, 1), KOKKOS_LAMBDA(int) {
    const double next = K::min(f.clock->time + f.clock->stable, double(end_time));
    f.clock->step = next - f.clock->time, f.clock->time = next;
  });
  mirror(q, f, f.viscosity, in_cells);
  q.over(Box{{ghosts - 1, ghosts - 1}, {cells.hi[0] + 1, cells.hi[1] + 1}}, KOKKOS_LAMBDA(int p) {
    const double growth = f.outflow(p) * f.clock->step / (2 * f.width), rho = f.density[p], viscous = f.viscosity[p];
    const double e = f.energy[p] - ((adiabatic - 1) * f.energy[p] + viscous / rho) * growth;
    f.pressure[p] = (adiabatic - 1) * e * rho / (1 + growth) + viscous;
  });
  accelerate<0>(q, f), accelerate<1>(q, f);
  displace<0>(q, f), displace<1>(q, f);
  q.over(cells, KOKKOS_LAMBDA(int p) {
    const double growth = f.volume_flux[0].rise(p, f.stride(0)) + f.volume_flux[1].rise(p, f.stride(1)), rho = f.density[p];
    f.energy[p] -= f.pressure[p] * growth / rho, f.density[p] = rho / (1 + growth);
  });
  mirror(q, f, f.density, in_cells), mirror(q, f, f.energy, in_cells);
  for (int axis : {0, 1}) {
    const Field to = f.velocity[axis], from = f.new_velocity[axis];
    q.over(f.own(on_nodes(axis)), KOKKOS_LAMBDA(int p) { to[p] = from[p]; });
  }
  for (int axis : {0, 1}) mirror(q, f, f.velocity[axis], on_nodes(axis));
}

template <int axis> void sweep_nodes(const Queue& q, const Flow& f) {
  Box links = f.own(on_nodes(0));
  ++links.hi[axis];
  q.over(links, KOKKOS_LAMBDA(int p) {
    const int along = f.stride(axis), across = f.stride(1 - axis);
    f.node_flux[p] = (f.mass_flux[axis].pair(p - along, along) + f.mass_flux[axis].pair(p - along - across, along)) / 4;
  });
  for (int component : {0, 1}) {
    const Field u = f.velocity[component];
    q.over(links, KOKKOS_LAMBDA(int p) {
      const int along = f.stride(axis), across = f.stride(1 - axis);
      const double mass = f.node_flux[p], share = mass / (f.mass.pair(p - along - across, across) / 2);
      f.push[p] = mass * carried(u, p, along, share);
    });
    q.over(f.own(on_nodes(component)), KOKKOS_LAMBDA(int p) {
      const int along = f.stride(axis);
      const double after = f.around_node(f.mass, p);
      u[p] = (u[p] * (after + f.node_flux.rise(p, along)) - f.push.rise(p, along)) / after;
    });
    mirror(q, f, u, on_nodes(component));
  }
}

template <int axis, bool first> void sweep(const Queue& q, const Flow& f) {
  q.over(f.own(on_faces(axis)), KOKKOS_LAMBDA(int p) {
    const int along = f.stride(axis);
    const double swept = f.volume_flux[axis][p], mass = swept * carried(f.density, p, along, swept);
    f.energy_flux[p] = mass * carried(f.energy, p, along, swept), f.mass_flux[axis][p] = mass;
  });
  q.over(f.own(in_cells), KOKKOS_LAMBDA(int p) {
    const int along = f.stride(axis);
    const double volume = first ? 1 + f.volume_flux[1 - axis].rise(p, f.stride(1 - axis)) : 1;
    const double before = f.density[p] * (volume + f.volume_flux[axis].rise(p, along)), after = before - f.mass_flux[axis].rise(p, along);
    f.energy[p] = (before * f.energy[p] - f.energy_flux.rise(p, along)) / after, f.density[p] = after / volume, f.mass[p] = after;
  });
  for (Field field : {f.density, f.energy, f.mass}) mirror(q, f, field, in_cells);
  mirror(q, f, f.mass_flux[axis], on_faces(axis));
  sweep_nodes<axis>(q, f);
}

void two_steps(const Queue& q, const Flow& f) {
  move(q, f), sweep<0, true>(q, f), sweep<1, false>(q, f);
  move(q, f), sweep<1, true>(q, f), sweep<0, false>(q, f);
}

// The exact density at x/t, from test 1 in chapter 4 of E. F. Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics.
double exact_density(double speed) {
  const double sound = std::sqrt(adiabatic), contact = 0.92745, rarefied = 0.42632, shocked = 0.26557;
  if (speed < -sound) return left_density;
  if (speed < contact) return std::max(rarefied, std::pow((2 - (adiabatic - 1) * speed / sound) / (adiabatic + 1), 2 / (adiabatic - 1)));
  return speed < contact * shocked / (shocked - right_density) ? shocked : right_density;
}

// A Problem owns the memory of a flow.
struct Problem {
  K::View<Clock> clock{"clock"};
  std::vector<Vec<double>> fields;  // the density is the first
  Flow f;
  double mixing = 0;  // the checksum of the last run

  explicit Problem(int cells) {
    const int extent = cells + 2 * ghosts + 1;
    const auto field = [&] { return Field{fields.emplace_back("field", extent * extent).data()}; };
    f = {cells, extent, 1.0 / cells, clock.data(), field(), field(), field(), field(), field(), field(), field(), field(),
         {field(), field()}, {field(), field()}, {field(), field()}, {field(), field()}};
  }

  // Returns the seconds of a step. With those that warm up, a run takes 20 steps from the start.
  template <class F> double time(F two) {
    for (const auto& v : fields) K::deep_copy(v, 0);
    K::deep_copy(clock, Clock{});
    fill(Queue{f.extent}, f);
    return timed(7, two, [] {}) / 2;
  }

  // The mass is conserved, and the density along the diagonal is as near to the exact one as the scheme allows.
  bool solved() {
    const auto density = host(fields[0]);
    const double time = host(clock)().time, n = f.cells, spanned = n * time / end_time;
    long double mass = 0, mixed = 0, error = 0;
    for (int i = 0; i < f.cells; ++i) {
      for (int j = 0; j < f.cells; ++j) {
        const double rho = density((ghosts + i) * f.extent + ghosts + j);
        mass += rho, mixed += (left_density - rho) * (rho - right_density);
        if (i == j) error += std::fabs(rho - exact_density((2 * i + 1 - n) / n / std::sqrt(2.0) / time));
      }
    }
    mixing = mixed;
    return near(mass / (n * n), (left_density + right_density) / 2, 1e-12) && spanned > 16 && error / spanned <= 0.3 * std::pow(spanned, -0.85);
  }
};

void run() {
  Problem problem(small_sizes ? 41 : gpu ? 4096 : 2048);
  const Flow& f = problem.f;
  const double plain = problem.time([&] { two_steps(Queue{f.extent}, f); });
  const bool ok = problem.solved();
  const double mixing = problem.mixing;
  char text[32];
  std::snprintf(text, sizeof text, "checksum %.9g ", mixing);
  const std::string checksum = text;
  report("hydro", plain, 0, "-", ok, checksum);
  report("hydro_launched", plain, 0, "-", ok, checksum + "the same steps");

  std::vector<Shape> shapes{{Shape::flat}};
  if (gpu) for (auto [along, across] : {std::pair{32, 4}, {32, 8}, {64, 2}, {64, 4}, {128, 1}, {128, 2}, {256, 1}}) shapes.push_back({Shape::tiles, along, across});
  else shapes.insert(shapes.end(), {{Shape::rows}, {Shape::tiles, f.extent, 1}, {Shape::tiles, f.extent, 16}, {Shape::tiles, 512, 8}});
  Best best;
  [[maybe_unused]] Shape fastest;
  const auto add = [&](double t, const std::string& how) { best.add(t, problem.solved() && near(problem.mixing, mixing, 1e-9), checksum + how); };
  for (const Shape& shape : shapes) {
    const double t = problem.time([&] { two_steps(Queue{f.extent, shape}, f); });
    if (t < best.s) fastest = shape;
    add(t, shape.name());
  }
  best.print("hydro_launched_tuned", 0, "-");
#ifndef NO_KOKKOS_GRAPH
  auto graph = K::Experimental::create_graph([&](auto root) {
    K::Experimental::GraphNodeRef<Exec> last = root;
    two_steps(Queue{f.extent, fastest, &last}, f);
  });
  add(problem.time([&] { graph.submit(); }), fastest.name() + ", Kokkos::Graph");
#endif
  best.print("hydro_tuned", 0, "-");
}

static Group group("hydro", run);

}  // namespace hydro
