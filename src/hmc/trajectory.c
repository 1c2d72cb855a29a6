#include "hmc/trajectory.h"

#include <math.h>
#include <string.h>

// Trees share points and count their uses, so that no vector is copied. Each
// depth has at most one tree waiting, which uses three.
enum { USES = 3, MAX_LEAVES = USES * (MAX_TREE_DEPTH + 2) };

typedef struct Leaf {
  Point point;
  int uses;
  struct Leaf *next_spare;
} Leaf;

typedef enum { BACKWARDS, FORWARDS } Heading;

typedef struct {
  Leaf *end[2]; // by heading
  Leaf *draw;
  double weight;
} Tree;

typedef struct {
  const Dynamics *dynamics;
  Rng *rng;
  double step, first_energy, max_error;
  Transition transition;
  Leaf *unused, *spare;
  double *work;
} Builder;

size_t trajectory_work_size(int size, int rank, int max_depth) {
  return USES * ((size_t)max_depth + 2) * point_size(size, rank);
}

static Leaf *new_leaf(Builder *builder) {
  Leaf *leaf = builder->spare;
  if (leaf) {
    builder->spare = leaf->next_spare;
  } else {
    leaf = builder->unused++;
    leaf->point = point_new(&builder->dynamics->metric, &builder->work);
  }
  leaf->uses = USES;
  return leaf;
}

static void release(Builder *builder, Leaf *leaf) {
  if (--leaf->uses > 0) return;
  leaf->next_spare = builder->spare;
  builder->spare = leaf;
}

static Ending take_step(Builder *builder, const Leaf *from, Heading heading,
                        Tree *tree) {
  // Keeps weights finite. A chain in equilibrium never gains so much.
  const double most_gain = 600;
  Leaf *leaf = new_leaf(builder);
  leapfrog(builder->dynamics,
           heading == FORWARDS ? builder->step : -builder->step, &from->point,
           &leaf->point);
  builder->transition.n_steps++;
  const double gain = builder->first_energy - leaf->point.energy;
  if (!isfinite(gain) || -gain > builder->max_error) return END_DIVERGED;
  *tree = (Tree){{leaf, leaf}, leaf, exp(gain < most_gain ? gain : most_gain)};
  builder->transition.acceptance += gain < 0 ? tree->weight : 1;
  return END_NONE;
}

// A trajectory that has come nearly full circle looks straight from its ends,
// so each half is also checked with the nearest point of the other.
static bool have_turned(int size, const Tree *earlier, const Tree *later) {
  const Point *first = &earlier->end[BACKWARDS]->point;
  const Point *last = &later->end[FORWARDS]->point;
  if (is_turning(size, first, last)) return true;
  if (earlier->end[BACKWARDS] == earlier->end[FORWARDS]) return false;
  return is_turning(size, first, &later->end[BACKWARDS]->point) ||
         is_turning(size, &earlier->end[FORWARDS]->point, last);
}

// The draw moves to `added` with probability added->weight / `against`.
static Ending join(Builder *builder, Tree *tree, const Tree *added,
                   Heading heading, double against) {
  const int size = builder->dynamics->metric.size;
  const bool turned = heading == FORWARDS ? have_turned(size, tree, added)
                                          : have_turned(size, added, tree);
  const bool moves = rng_uniform(builder->rng) * against < added->weight;
  release(builder, moves ? tree->draw : added->draw);
  release(builder, tree->end[heading]);
  release(builder, added->end[!heading]);
  if (moves) tree->draw = added->draw;
  tree->end[heading] = added->end[heading];
  tree->weight += added->weight;
  return turned ? END_TURNED : END_NONE;
}

// 2^depth steps on from a leaf. The tree is of no use if they end.
static Ending grow(Builder *builder, const Leaf *from, Heading heading,
                   int depth, Tree *tree) {
  if (depth == 0) return take_step(builder, from, heading, tree);
  Tree added;
  Ending ending = grow(builder, from, heading, depth - 1, tree);
  if (ending != END_NONE) return ending;
  ending = grow(builder, tree->end[heading], heading, depth - 1, &added);
  if (ending != END_NONE) return ending;
  return join(builder, tree, &added, heading, tree->weight + added.weight);
}

Transition trajectory_run(const Dynamics *dynamics, double step, Limits limits,
                          Site *site, Rng *rng, double *work) {
  Leaf leaves[MAX_LEAVES];
  Builder builder = {.dynamics = dynamics,
                     .rng = rng,
                     .step = step,
                     .max_error = limits.max_error,
                     .unused = leaves,
                     .work = work};
  Leaf *start = new_leaf(&builder);
  point_launch(dynamics, site, rng, &start->point);
  builder.first_energy = start->point.energy;
  Tree tree = {{start, start}, start, 1};
  Transition *result = &builder.transition;
  while (result->ending == END_NONE && result->depth < limits.max_depth) {
    const Heading heading = rng_uniform(rng) < 0.5 ? BACKWARDS : FORWARDS;
    Tree added;
    result->ending =
        grow(&builder, tree.end[heading], heading, result->depth++, &added);
    // Favouring the new half carries the draw further from the start.
    if (result->ending == END_NONE)
      result->ending = join(&builder, &tree, &added, heading, tree.weight);
  }
  const Site *draw = &tree.draw->point.site;
  const size_t bytes = (size_t)dynamics->metric.size * sizeof(double);
  memcpy(site->position, draw->position, bytes);
  memcpy(site->gradient, draw->gradient, bytes);
  site->log_density = draw->log_density;
  result->acceptance /= result->n_steps;
  return *result;
}
