// Eigendecompositions, singular value decompositions and matrix exponentials.
#include "vm/dense-family.h"

static bool eigen_values_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(arg[0].rows);
  return is_square(arg[0]);
}

static size_t eigen_work_size(const Shape *arg) {
  return arg[0].rows + linalg_eigen_work_size(arg[0].rows);
}

static void eigen_values(const DenseCall *call) {
  const int n = call->shape.rows;
  if (!linalg_eigen(n, call->arg[0].at, call->out, NULL, call->work))
    fail(call);
}

static void eigen_vectors(const DenseCall *call) {
  const int n = call->shape.rows;
  if (!linalg_eigen(n, call->arg[0].at, call->work, call->out, call->work + n))
    fail(call);
}

static int least_extent(Shape shape) {
  return shape.rows < shape.cols ? shape.rows : shape.cols;
}

static bool has_svd(Shape shape) {
  return is_matrix(shape) && least_extent(shape) > 0;
}

static bool svd_d_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(least_extent(arg[0]));
  return has_svd(arg[0]);
}

static bool full_u_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].rows, arg[0].rows);
  return has_svd(arg[0]);
}

static bool full_v_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].cols, arg[0].cols);
  return has_svd(arg[0]);
}

static bool thin_u_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].rows, least_extent(arg[0]));
  return has_svd(arg[0]);
}

static bool thin_v_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].cols, least_extent(arg[0]));
  return has_svd(arg[0]);
}

static size_t svd_d_work_size(const Shape *arg) {
  return linalg_svd_work_size(arg[0].rows, arg[0].cols, SVD_VALUES);
}

static size_t full_work_size(const Shape *arg) {
  return linalg_svd_work_size(arg[0].rows, arg[0].cols, SVD_FULL);
}

static size_t thin_work_size(const Shape *arg) {
  return linalg_svd_work_size(arg[0].rows, arg[0].cols, SVD_THIN);
}

typedef enum { PART_D, PART_U, PART_V } SvdPart;

// Both sets of vectors are computed for either, so that their signs agree.
static void svd_part(const DenseCall *call, SvdExtent extent, SvdPart part) {
  const Dense a = call->arg[0];
  Svd svd;
  if (!linalg_svd(a.shape.rows, a.shape.cols, a.at, extent, &svd, call->work))
    fail(call);
  else if (part == PART_V)
    linalg_transpose(call->shape.cols, call->shape.rows, svd.vt, call->out);
  else
    copy_operand(call->out,
                 (Dense){part == PART_U ? svd.u : svd.d, call->shape});
}

static void svd_d(const DenseCall *call) {
  svd_part(call, SVD_VALUES, PART_D);
}

static void full_u(const DenseCall *call) {
  svd_part(call, SVD_FULL, PART_U);
}

static void full_v(const DenseCall *call) {
  svd_part(call, SVD_FULL, PART_V);
}

static void thin_u(const DenseCall *call) {
  svd_part(call, SVD_THIN, PART_U);
}

static void thin_v(const DenseCall *call) {
  svd_part(call, SVD_THIN, PART_V);
}

static size_t expm_work_size(const Shape *arg) {
  return linalg_exponential_work_size(arg[0].rows);
}

static void expm(const DenseCall *call) {
  if (!linalg_exponential(call->shape.rows, call->arg[0].at, call->out,
                          call->work))
    fail(call);
}

static bool expm_times_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(arg[0].rows);
  return is_square(arg[0]) && is_vector_of(arg[1], arg[0].rows);
}

static void expm_times(const DenseCall *call) {
  if (!linalg_exponential_times(call->shape.rows, call->arg[0].at,
                                call->arg[1].at, call->out, call->work))
    fail(call);
}

const DenseOp dense_spectral_ops[] = {
    {"eigen_values", 1, DENSE_COSTLY, eigen_values_shape, eigen_work_size,
     eigen_values},
    {"eigen_vectors", 1, DENSE_COSTLY, dense_square_to_square, eigen_work_size,
     eigen_vectors},
    {"svd_d", 1, DENSE_COSTLY, svd_d_shape, svd_d_work_size, svd_d},
    {"svd_u", 1, DENSE_COSTLY, full_u_shape, full_work_size, full_u},
    {"svd_v", 1, DENSE_COSTLY, full_v_shape, full_work_size, full_v},
    {"svd_u_thin", 1, DENSE_COSTLY, thin_u_shape, thin_work_size, thin_u},
    {"svd_v_thin", 1, DENSE_COSTLY, thin_v_shape, thin_work_size, thin_v},
    {"expm", 1, DENSE_COSTLY, dense_square_to_square, expm_work_size, expm},
    {"expAv", 2, DENSE_COSTLY, expm_times_shape, expm_work_size, expm_times},
    {0}};
