#include "vm/ref.h"

void ref_complete(Ref *ref, int n_instances) {
  ref->ragged = false;
  for (int k = 0; k < ref->n_axes; k++)
    ref->ragged |= !index_is_constant(&ref->axis[k].extent);
  ref->shared = !ref->ragged && index_is_constant(&ref->base) &&
                index_is_constant(&ref->offsets_start);
  ref->max_size = 0;
  for (int i = 0; i < (ref->ragged ? n_instances : 1); i++) {
    const int size = shape_size(ref_shape(ref, i));
    if (size > ref->max_size) ref->max_size = size;
  }
  ref->max_cells = ref->max_size;
  for (int k = 0; k < ref->n_choices; k++)
    ref->max_cells *= ref->choice[k].extent.first;
}

Shape ref_shape(const Ref *ref, int instance) {
  Shape shape = {ref->n_axes, 1, 1};
  for (int k = 0; k < ref->n_axes; k++)
    *(k == 0 ? &shape.rows : &shape.cols) *=
        index_get(&ref->axis[k].extent, instance);
  return shape;
}

bool ref_same_shape(const Ref *ref, int one, int other) {
  for (int k = 0; k < ref->n_axes; k++) {
    const Index *extent = &ref->axis[k].extent;
    if (index_get(extent, one) != index_get(extent, other)) return false;
  }
  return true;
}

bool ref_same_cells(const Ref *ref, int one, int other) {
  return ref->shared ||
         (index_get(&ref->base, one) == index_get(&ref->base, other) &&
          index_get(&ref->offsets_start, one) ==
              index_get(&ref->offsets_start, other) &&
          ref_same_shape(ref, one, other));
}

// Repeats the first `count` entries along each axis in turn.
static int spread(int *entries, int count, const Axis *axis, int n_axes,
                  int instance) {
  for (int k = 0; k < n_axes; k++) {
    const int extent = index_get(&axis[k].extent, instance);
    for (int i = count; i < count * extent; i++)
      entries[i] = entries[i - count] + axis[k].stride;
    count *= extent;
  }
  return count;
}

static int slice_cells(const Ref *ref, int instance, int origin, int *cells) {
  if (!ref->offsets) {
    cells[0] = origin;
    return spread(cells, 1, ref->axis, ref->n_axes, instance);
  }
  const int size = shape_size(ref_shape(ref, instance));
  const int *listed = ref->offsets + index_get(&ref->offsets_start, instance);
  for (int e = 0; e < size; e++) cells[e] = origin + listed[e];
  return size;
}

int ref_offsets(const Ref *ref, int instance, int *offsets) {
  return slice_cells(ref, instance, 0, offsets);
}

int ref_all_cells(const Ref *ref, int instance, int *cells) {
  const int size =
      slice_cells(ref, instance, index_get(&ref->base, instance), cells);
  return spread(cells, size, ref->choice, ref->n_choices, instance);
}
