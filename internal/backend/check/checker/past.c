// Time is counted in stretches: a point of a range is one, and so is what a thread does from one fence or barrier to the next.
// Stretches run one at a time, so the set of those that happen before a given one is mostly a few long spans.

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef char *ptr;

#define EXPORTED __attribute__((visibility("default")))
#define unlikely(x) __builtin_expect(!!(x), 0)

// A set that would need more spans closes its oldest gap. That bounds all costs, and can hide a race but not invent one.
#define MOST_SPANS 32

struct span { u64 from, to; };
struct past { u64 count; struct span spans[MOST_SPANS + 1]; }; // in order, with gaps between them

static inline bool holds(const struct past *p, u64 time) {
  for (u64 i = p->count; i-- > 0 && time < p->spans[i].to;) {
    if (time >= p->spans[i].from) return true;
  }
  return false;
}

static void add(struct past *p, struct span s) {
  u64 after = p->count;
  while (after > 0 && p->spans[after - 1].from > s.to) after--;
  u64 first = after;
  for (; first > 0 && p->spans[first - 1].to >= s.from; first--) {
    const struct span met = p->spans[first - 1];
    s = (struct span){met.from < s.from ? met.from : s.from, met.to > s.to ? met.to : s.to};
  }
  if (after < p->count) memmove(&p->spans[first + 1], &p->spans[after], (p->count - after) * sizeof s);
  p->spans[first] = s;
  p->count += 1 - (after - first);
  if (p->count > MOST_SPANS) {
    p->spans[0].to = p->spans[1].to;
    memmove(&p->spans[1], &p->spans[2], (--p->count - 1) * sizeof s);
  }
}

static inline void learn(struct past *p, const struct past *from) {
  for (u64 i = 0; i < from->count; i++) add(p, from->spans[i]);
}

EXPORTED void grain_learn(struct past *p, const struct past *from) { learn(p, from); }

// An actor is a team, one of its threads, or a point. It also has all that those around it have.
struct actor {
  struct past known;    // what happens before it
  struct past released; // what its atomic writes pass on: all that it knew at its last fence
  struct past seen;     // what its atomic reads were passed, and it will know from its next fence on
};

static inline void forget(struct actor *a) { a->known.count = a->released.count = a->seen.count = 0; }

// hand_over moves all that one actor has to another.
static inline void hand_over(struct actor *to, struct actor *from) {
  learn(&to->known, &from->known);
  learn(&to->released, &from->released);
  learn(&to->seen, &from->seen);
  forget(from);
}
