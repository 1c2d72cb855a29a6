// The members of VectorHelpers.

// Independent running sums, to hide the latency of an addition.
enum { CHAINS = 4, STRIDE = CHAINS * WIDTH };

typedef enum { FIRST, PRODUCT, DIFFERENCE } Term;
#define TERM(term, x, y)                                                       \
  ((term) == PRODUCT ? (x) * (y) : (term) == DIFFERENCE ? (x) - (y) : (x))

INLINE double sum_terms(Term term, int n, const double *x, const double *y) {
  double total = 0;
  int i = 0;
  if (n >= WIDTH) {
    Vec sums[CHAINS] = {{0}};
    for (; i + STRIDE <= n; i += STRIDE) {
      UNROLLED for (int k = 0; k < CHAINS; k++) sums[k] +=
          TERM(term, load(x + i + k * WIDTH), load(y + i + k * WIDTH));
    }
    Vec all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; i + WIDTH <= n; i += WIDTH)
      all += TERM(term, load(x + i), load(y + i));
    total = all[0] + all[1];
    if (WIDTH == 4) total += all[WIDTH - 2] + all[WIDTH - 1];
  }
  for (; i < n; i++) total += TERM(term, x[i], y[i]);
  return total;
}

static double sum(int n, const double *x) {
  return sum_terms(FIRST, n, x, x);
}

static double dot(int n, const double *x, const double *y) {
  return sum_terms(PRODUCT, n, x, y);
}

static double sum_difference(int n, const double *x, const double *y) {
  return sum_terms(DIFFERENCE, n, x, y);
}

static void add_to(int n, double *total, const double *x) {
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(total + i, load(total + i) + load(x + i));
  for (; i < n; i++) total[i] += x[i];
}

static void add_weights(int n, double *total, const double *x) {
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(total + i,
          nan_unless(~WHERE(load(x + i) < 0), load(total + i) + load(x + i)));
  for (; i < n; i++) total[i] += x[i] < 0 ? NAN : x[i];
}

static void add_multiple(int n, double *total, double factor, const double *x) {
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(total + i, load(total + i) + factor * load(x + i));
  for (; i < n; i++) total[i] += factor * x[i];
}

static void flag_less(int n, double *flag, const double *x, const double *y) {
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(flag + i, zero_unless(WHERE(load(x + i) < load(y + i)), splat(1)));
  for (; i < n; i++) flag[i] = isless(x[i], y[i]);
}

static void copy_where(int n, double *x, const double *y, const double *flag) {
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH)
    store(x + i, pick(WHERE(load(flag + i) != 0), load(y + i), load(x + i)));
  for (; i < n; i++)
    if (flag[i] != 0) x[i] = y[i];
}

// `count` vectors of rows, held in registers across all the columns.
INLINE void combine_rows(int count, double *out, const double *x,
                         ptrdiff_t stride, int columns, const double *weight) {
  Vec sums[2 * CHAINS] = {{0}};
  for (int j = 0; j < columns; j++) {
    UNROLLED for (int k = 0; k < count; k++) sums[k] +=
        load(x + j * stride + k * WIDTH) * weight[j];
  }
  UNROLLED for (int k = 0; k < count; k++) store(out + k * WIDTH, sums[k]);
}

static void combine_columns(int n, double *out, const double *x, int stride,
                            int columns, const double *weight) {
  int i = 0;
  for (; i + 2 * STRIDE <= n; i += 2 * STRIDE)
    combine_rows(2 * CHAINS, out + i, x + i, stride, columns, weight);
  for (; i + WIDTH <= n; i += WIDTH)
    combine_rows(1, out + i, x + i, stride, columns, weight);
  for (; i < n; i++) {
    double total = 0;
    for (ptrdiff_t j = 0; j < columns; j++)
      total += x[i + j * stride] * weight[j];
    out[i] = total;
  }
}

static bool select_elements(int n, double *out, const double *table, int stride,
                            int extent, const double *index) {
  const Vec last = splat(extent);
  int i = 0;
  for (; i + WIDTH <= n; i += WIDTH) {
    const Vec k = load(index + i);
    const Mask valid =
        WHERE(k >= 1) & WHERE(k <= last) & WHERE((k + 0x1p52) - 0x1p52 == k);
    if (lane_flags(~valid)) return false;
    const Vec offset = (k - 1) * (double)stride + 0x1p52;
    store(out + i, look_up(table, (Bits)offset & UINT32_MAX));
  }
  for (; i < n; i++) {
    const double k = index[i];
    if (!(k >= 1 && k <= extent && k == (int)k)) return false;
    out[i] = table[((ptrdiff_t)k - 1) * stride];
  }
  return true;
}
