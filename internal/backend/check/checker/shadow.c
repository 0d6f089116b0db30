// Each piece of the device's memory has a cell, which remembers a few of its accesses.

// A mark is an access: its time, its site, and whether it writes and is atomic. 0 is none.
typedef u64 mark;
enum { WRITES = 1, ATOMIC = 2, READS = 4 }; // as package backend has them
enum { SITE_SHIFT = 2, TIME_SHIFT = 22 };

static inline u64 time_of(mark m) { return m >> TIME_SHIFT; }
static inline u32 site_of(mark m) { return (m & ((1 << TIME_SHIFT) - 1)) >> SITE_SHIFT; }
static inline u32 kind_of(mark m) { return m & (WRITES | ATOMIC); }

struct cell {
  mark written;   // the last plain write; without WRITES, one that copied bytes that were never written
  mark others[2]; // reads and atomics since then, which need not be ordered among themselves
};

// A page has cells of equal size: as large as the accesses so far allow.
enum { PAGE_SHIFT = 10, PAGE = 1 << PAGE_SHIFT, BOOK_SHIFT = 30, ADDRESS_BITS = 48 };
enum owner { NOBODY, DEVICE, HOST }; // the host's writes are not seen, so its pages count as written
struct page { struct cell *cells; u32 shift, owner; };
struct library { struct page *books[1 << (ADDRESS_BITS - BOOK_SHIFT)]; };

static inline struct page *page_of(const struct library *l, u64 at) {
  struct page *book = at >> ADDRESS_BITS ? 0 : l->books[at >> BOOK_SHIFT];
  struct page *p = book ? &book[at % (1 << BOOK_SHIFT) >> PAGE_SHIFT] : 0;
  return p && p->owner != NOBODY ? p : 0;
}

// assign gives whole pages a new owner and no history.
static bool assign(struct library *l, u64 at, u64 bytes, enum owner owner) {
  if ((at + bytes) >> ADDRESS_BITS) return false;
  for (const u64 end = at + bytes; at < end; at += PAGE) {
    struct page **book = &l->books[at >> BOOK_SHIFT];
    if (!*book && !(*book = calloc(1 << (BOOK_SHIFT - PAGE_SHIFT), sizeof **book))) return false;
    struct page *p = &(*book)[at % (1 << BOOK_SHIFT) >> PAGE_SHIFT];
    free(p->cells);
    *p = (struct page){0, PAGE_SHIFT + 1, owner};
  }
  return true;
}

static bool refine(struct page *p, u32 shift) {
  struct cell *finer = calloc(PAGE >> shift, sizeof *finer);
  if (!finer) return false;
  for (u32 i = 0; p->cells && i < (u32)PAGE >> shift; i++) finer[i] = p->cells[i >> (p->shift - shift)];
  free(p->cells);
  p->cells = finer, p->shift = shift;
  return true;
}

// cells_at returns the first of the cells that make up exactly some bytes of p, or 0 if there is no memory for them.
static inline struct cell *cells_at(struct page *p, u64 at, u64 bytes) {
  const u32 shift = __builtin_ctzll(at | bytes | PAGE);
  if (unlikely(shift < p->shift) && !refine(p, shift)) return 0;
  return &p->cells[at % PAGE >> p->shift];
}

// A mailbox holds what has been released through the atomic at an address, in this launch.
struct mailbox { u64 at; u64 count; struct span *spans; };
struct mailboxes { struct mailbox *table; u64 size, used; };

static struct mailbox *find_mailbox(const struct mailboxes *m, u64 at) {
  for (u64 i = at * 0x9e3779b97f4a7c15 >> 24;; i++) {
    struct mailbox *box = &m->table[i & (m->size - 1)];
    if (box->at == at || box->at == 0) return box;
  }
}

static void collect(const struct mailboxes *m, u64 at, struct past *into) {
  const struct mailbox *box = find_mailbox(m, at);
  for (u64 i = 0; i < box->count; i++) add(into, box->spans[i]);
}

static bool post(struct mailboxes *m, u64 at, const struct past *p) {
  if (2 * m->used >= m->size) {
    const struct mailboxes old = *m;
    const u64 size = old.size ? 2 * old.size : 64;
    struct mailbox *table = calloc(size, sizeof *table);
    if (!table) return false;
    m->table = table, m->size = size;
    for (u64 i = 0; i < old.size; i++) {
      if (old.table[i].at) *find_mailbox(m, old.table[i].at) = old.table[i];
    }
    free(old.table);
  }
  struct mailbox *box = find_mailbox(m, at);
  struct span *spans = realloc(box->spans, (p->count + 1) * sizeof *spans);
  if (!spans) return false;
  m->used += box->at == 0;
  *box = (struct mailbox){at, p->count, memcpy(spans, p->spans, p->count * sizeof *spans)};
  return true;
}

static void empty(struct mailboxes *m) {
  for (u64 i = 0; i < m->size; i++) free(m->table[i].spans);
  free(m->table);
  *m = (struct mailboxes){0};
}
