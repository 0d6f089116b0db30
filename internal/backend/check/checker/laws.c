// Whether a reducer is one. The terms are those of machine.Products.

enum { E, A, B, AB, BA, AA, BB, AB_B, A_BB, BA_A, B_AA, EB, EB_B, BE, B_BE };
enum law { ASSOCIATIVE_B, ASSOCIATIVE_A, COMMUTATIVE, LEFT_IDENTITY, RIGHT_IDENTITY };
enum { F32 = 10, F64 = 11 }; // as package kir numbers its types

// Judging costs a dozen joins, so after the first few it is done now and then.
static bool on_sample(struct checker *c, u32 site) {
  const u64 n = STATE(c)->joins++;
  return n < 2048 || n % 17 == 0;
}

struct terms { const u8 *bytes, *layout; u64 size; double scale; };

static double real_at(const struct terms *t, int term, u64 i) {
  float narrow;
  double wide;
  if (t->layout[i] == F32) return memcpy(&narrow, t->bytes + term * t->size + i, sizeof narrow), narrow;
  return memcpy(&wide, t->bytes + term * t->size + i, sizeof wide), wide;
}

// Rounding is relative to the largest number in any term, since a field may be the small difference of large ones.
static double scale_of(const struct terms *t) {
  double scale = 0;
  for (u64 i = 0; i < t->size; i++) {
    for (int term = A; term <= B_AA && t->layout[i] >= F32; term++) {
      const double x = __builtin_fabs(real_at(t, term, i));
      if (x > scale && x < (t->layout[i] == F32 ? __FLT_MAX__ : __DBL_MAX__)) scale = x; // the greatest stand for "none"
    }
  }
  return scale;
}

// differ reports whether two terms do, by more than rounding. If the brackets differ, so may the point of overflow.
static bool differ(const struct terms *t, int x, int y, bool bracketed) {
  static const u8 sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8};
  for (u64 i = 0; i < t->size; i++) {
    if (t->layout[i] < F32) {
      if (memcmp(t->bytes + x * t->size + i, t->bytes + y * t->size + i, sizes[t->layout[i]])) return true;
      continue;
    }
    const double u = real_at(t, x, i), v = real_at(t, y, i);
    if (u == v || (u != u && v != v) || (bracketed && !__builtin_isfinite(u - v))) continue;
    if (!(__builtin_fabs(u - v) <= t->scale * (t->layout[i] == F32 ? 0x1p-12 : 0x1p-26))) return true;
  }
  return false;
}

static bool on_judge(struct checker *c, u32 site, ptr bytes, ptr layout, u64 size, u64 commutes) {
  struct state *s = STATE(c);
  struct terms t = {(const u8 *)bytes, (const u8 *)layout, size};
  t.scale = scale_of(&t);
  // An identity may normalise a value, as a sum modulo n does, if no later join can tell.
  const u64 laws = differ(&t, AB_B, A_BB, true) << ASSOCIATIVE_B | differ(&t, BA_A, B_AA, true) << ASSOCIATIVE_A |
                   (commutes && differ(&t, AB, BA, false)) << COMMUTATIVE |
                   (differ(&t, EB, B, false) && differ(&t, EB_B, BB, false)) << LEFT_IDENTITY |
                   (differ(&t, BE, B, false) && differ(&t, B_BE, BB, false)) << RIGHT_IDENTITY;
  if (laws == 0) return false;
  struct report *r = s->job.report;
  r->laws = laws, r->size = size;
  memcpy(r->layout, layout, size);
  memcpy(r->terms, bytes, TERMS * size);
  return stop(s, BROKEN_LAWS, site, 0);
}
