#include "r/spec.h"

#include <string.h>

#include "r/links.h"

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (int i = 0; i < Rf_length(names); i++)
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  return R_NilValue;
}

static void raise_out_of_memory(double bytes) {
  SEXP package = PROTECT(R_FindNamespace(Rf_mkString("lithe")));
  SEXP size = PROTECT(Rf_ScalarReal(bytes));
  Rf_eval(PROTECT(Rf_lang2(Rf_install("abort_memory"), size)), package);
  UNPROTECT(3);
}

Pool new_pool(void) {
  return (Pool){.out_of_memory = raise_out_of_memory};
}

static Index read_index(SEXP vector) {
  if (Rf_isNull(vector)) return (Index){0};
  // Asking for the elements of a compact range would make R spell them out.
  const int n = Rf_length(vector);
  bool is_range = n > 1 && !INTEGER_OR_NULL(vector);
  const int first = is_range ? INTEGER_ELT(vector, 0) : 0;
  for (int i = 0; i < n && is_range; i += BLOCK_LANES) {
    int part[BLOCK_LANES];
    const R_xlen_t count = INTEGER_GET_REGION(vector, i, BLOCK_LANES, part);
    for (int k = 0; k < count; k++) is_range &= part[k] == first + i + k;
  }
  if (is_range) return (Index){.first = first, .step = 1};
  return index_borrow(INTEGER(vector), n);
}

static Axis *read_axes(SEXP extents, SEXP strides, Pool *pool) {
  Axis *axis = POOL_NEW(pool, Axis, Rf_length(extents));
  for (int k = 0; k < Rf_length(extents); k++)
    axis[k] = (Axis){read_index(VECTOR_ELT(extents, k)), INTEGER(strides)[k]};
  return axis;
}

static Ref read_ref(SEXP spec, int n_instances, Pool *pool) {
  SEXP extents = field(spec, "extents");
  SEXP choices = field(spec, "choices");
  SEXP offsets = field(spec, "offsets");
  Ref ref = {.name = CHAR(Rf_asChar(field(spec, "name"))),
             .variable = int_field(spec, "variable"),
             .base = read_index(field(spec, "base")),
             .n_axes = Rf_length(extents),
             .n_choices = Rf_length(choices),
             .axis = read_axes(extents, field(spec, "strides"), pool),
             .choice = read_axes(choices, field(spec, "choice_strides"), pool),
             .offsets = Rf_isNull(offsets) ? NULL : INTEGER(offsets),
             .offsets_start = read_index(field(spec, "starts"))};
  ref_complete(&ref, n_instances);
  return ref;
}

Ref *read_refs(SEXP specs, int n_instances, Pool *pool) {
  Ref *ref = POOL_NEW(pool, Ref, Rf_length(specs));
  for (int r = 0; r < Rf_length(specs); r++)
    ref[r] = read_ref(VECTOR_ELT(specs, r), n_instances, pool);
  return ref;
}

static Instruction **read_instruction_list(SEXP positions, Program *program) {
  Instruction **list =
      POOL_NEW(program->workspace->pool, Instruction *, Rf_length(positions));
  for (int k = 0; k < Rf_length(positions); k++)
    list[k] = &program->instruction[INTEGER(positions)[k]];
  return list;
}

static UserFunction *read_function(SEXP spec, Pool *pool) {
  SEXP ranks = field(spec, "ranks");
  return routine_for_model(&routine_of(field(spec, "routine"))->routine,
                           the_session(), INTEGER(ranks), Rf_length(ranks) - 1,
                           pool);
}

static void read_instructions(SEXP spec, Program *program) {
  SEXP ops = field(spec, "op");
  SEXP args = field(spec, "args");
  const double *detail = REAL(field(spec, "detail"));
  program->n_instructions = Rf_length(ops);
  program->instruction =
      POOL_NEW(program->workspace->pool, Instruction, program->n_instructions);
  for (int i = 0; i < program->n_instructions; i++) {
    Instruction *instruction = &program->instruction[i];
    const char *name = CHAR(STRING_ELT(ops, i));
    const bool has_ref = !strcmp(name, "load") || !strcmp(name, "store") ||
                         !strcmp(name, "accumulate");
    *instruction = (Instruction){
        .name = name,
        .arity = Rf_length(VECTOR_ELT(args, i)),
        .arg = read_instruction_list(VECTOR_ELT(args, i), program),
        .literal = detail[i],
        .ref = has_ref ? &program->ref[(int)detail[i]] : NULL};
    SEXP function = VECTOR_ELT(field(spec, "functions"), i);
    if (!Rf_isNull(function))
      instruction->detail = read_function(function, program->workspace->pool);
    else if (instruction->arity > MAX_OPERANDS)
      Rf_error("'%s' has too many operands", name);
    if (!instruction_resolve(instruction))
      Rf_error("no operation '%s' takes %d operands", name, instruction->arity);
  }
}

static void write_shape(Shape shape, int *to) {
  to[0] = shape.rank;
  to[1] = shape.rows;
  to[2] = shape.cols;
}

// Shapes are columns of rank, rows and columns; a store's target comes first.
static SEXP describe_misfit(const Instruction *instruction, int instance) {
  const char *names[] = {"op", "instance", "shapes", ""};
  const bool is_store = instruction->operation->kind == OP_STORE;
  SEXP misfit = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(misfit, 0, Rf_mkString(instruction->name));
  SET_VECTOR_ELT(misfit, 1, Rf_ScalarInteger(instance + 1));
  SET_VECTOR_ELT(misfit, 2,
                 Rf_allocMatrix(INTSXP, 3, instruction->arity + is_store));
  int *to = INTEGER(VECTOR_ELT(misfit, 2));
  if (is_store) write_shape(ref_shape(instruction->ref, instance), to);
  for (ptrdiff_t k = 0; k < instruction->arity; k++)
    write_shape(instruction->arg[k]->shape, to + 3 * (k + is_store));
  UNPROTECT(1);
  return misfit;
}

Program *read_program(SEXP spec, Workspace *workspace, const bool *changing,
                      SEXP *misfit) {
  if (Rf_isNull(spec)) return NULL;
  SEXP refs = field(spec, "refs");
  SEXP outputs = field(spec, "outputs");
  Program *program = POOL_NEW(workspace->pool, Program, 1);
  program->workspace = workspace;
  program->n_instances = int_field(spec, "n");
  program->n_refs = Rf_length(refs);
  program->ref = read_refs(refs, program->n_instances, workspace->pool);
  read_instructions(spec, program);
  program->n_outputs = Rf_length(outputs);
  program->output = read_instruction_list(outputs, program);
  for (int k = 0; k < program->n_outputs; k++)
    program->output[k]->is_result = true;
  int instance = 0;
  const Instruction *failed = program_check(program, &instance);
  if (failed) {
    *misfit = describe_misfit(failed, instance);
    return NULL;
  }
  program_stage(program, changing);
  return program;
}

Program *read_sound_program(SEXP spec, Workspace *workspace,
                            const bool *changing) {
  SEXP misfit = R_NilValue;
  Program *program = read_program(spec, workspace, changing, &misfit);
  if (!Rf_isNull(misfit))
    Rf_error("the shapes of a derived program do not fit");
  return program;
}
