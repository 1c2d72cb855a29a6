#include "mcmc/conjugacy.h"

#include <string.h>

#include "mcmc/form.h"

// One program's rules, and the forms of its instructions at the last instance.
typedef struct {
  const Program *program;
  FormRule **rule;
  Form *form;
  int target, instance;
} Analysis;

struct Prover {
  Walk *walk;
  const ConjugateFamily *family;
  const int *live;
  Pool *pool, *scratch;
  Analysis *analysis; // by declaration
  Form *form;         // by node; all zero between proofs
  int *slice_cells, *node_cells;
  int target;
  bool scalar_target;
};

Prover *prover_new(Walk *walk, const ConjugateFamily *family, const int *live,
                   Pool *pool, Pool *scratch) {
  const Model *model = walk->model;
  Prover *prover = POOL_NEW(pool, Prover, 1);
  *prover =
      (Prover){.walk = walk,
               .family = family,
               .live = live,
               .pool = pool,
               .scratch = scratch,
               .analysis = POOL_NEW(pool, Analysis, model->n_declarations),
               .form = POOL_NEW(pool, Form, model->n_nodes),
               .slice_cells = POOL_NEW(pool, int, model->max_cells),
               .node_cells = POOL_NEW(pool, int, model->max_cells)};
  return prover;
}

static Form cell_form(const Prover *prover, int cell) {
  const int node = prover->walk->model->owner[cell];
  return node == NO_NODE ? (Form){0} : prover->form[node];
}

static bool is_whole_node(Prover *prover, const int *cells, int size) {
  const Model *model = prover->walk->model;
  const int node = model->owner[cells[0]];
  return node_cells(model, node, prover->node_cells) == size &&
         memcmp(cells, prover->node_cells, (size_t)size * sizeof(int)) == 0;
}

static Form slice_form(Prover *prover, const int *cells, int size) {
  Form form = cell_form(prover, cells[0]);
  if (size == 1 && prover->scalar_target) return form;
  if (form.depends && is_whole_node(prover, cells, size)) return form;
  form = form_part(form, prover->scalar_target);
  for (int e = 1; e < size; e++)
    form = form_both(form, cell_form(prover, cells[e]), prover->scalar_target);
  return form;
}

static Form load_form(Prover *prover, const Ref *ref, int instance) {
  if (ref->variable == NO_VARIABLE) return (Form){0};
  const int *cells = prover->slice_cells;
  const int count = ref_cells(ref, instance, prover->slice_cells);
  const int size = shape_size(ref_shape(ref, instance));
  Form form = slice_form(prover, cells, size);
  for (int first = size; first < count; first += size)
    form = form_either(form, slice_form(prover, cells + first, size));
  return form;
}

static Analysis *find_analysis(Prover *prover, int d) {
  Analysis *analysis = &prover->analysis[d];
  if (analysis->program) return analysis;
  const Declaration *declaration = &prover->walk->model->declaration[d];
  const Program *program = declaration->stochastic
                               ? prover->family->dependant[d]
                               : declaration->calculate;
  const int n = program->n_instructions;
  *analysis = (Analysis){program, POOL_NEW(prover->pool, FormRule *, n),
                         POOL_NEW(prover->pool, Form, n), NO_NODE, 0};
  for (int i = 0; i < n; i++)
    analysis->rule[i] = form_rule(&program->instruction[i]);
  return analysis;
}

// Whether a load's form still holds from the instance before. One that proves
// nothing may have come from that instance's indices, so it does not count.
static bool is_known(const Analysis *analysis, int load, int target,
                     int instance) {
  const Form form = analysis->form[load];
  return analysis->target == target && (!form.depends || form.affine) &&
         ref_same_cells(analysis->program->instruction[load].ref, instance,
                        analysis->instance);
}

static const Analysis *analyse(Prover *prover, int node) {
  const Model *model = prover->walk->model;
  Analysis *analysis = find_analysis(prover, model->declaration_of[node]);
  const Program *program = analysis->program;
  const int instance = node - declaration_of(model, node)->first_node;
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    Form arg[MAX_OPERANDS] = {{0}};
    bool depends = false;
    for (int k = 0; k < instruction->arity; k++) {
      arg[k] = analysis->form[instruction->arg[k] - program->instruction];
      depends |= arg[k].depends;
    }
    Form *form = &analysis->form[i];
    if (depends)
      *form = analysis->rule[i](instruction, arg, prover->scalar_target);
    else if (instruction->operation->kind != OP_LOAD)
      *form = (Form){0};
    else if (!is_known(analysis, i, prover->target, instance))
      *form = load_form(prover, instruction->ref, instance);
  }
  analysis->target = prover->target;
  analysis->instance = instance;
  return analysis;
}

static Form output_form(const Analysis *analysis, int k) {
  const Program *program = analysis->program;
  return analysis->form[program->output[k] - program->instruction];
}

static bool meets(Form form, Requirement requirement, double power) {
  if (requirement == NEEDS_IDENTITY) return form.identity;
  if (requirement == NEEDS_AFFINE) return form.affine;
  return form.power != 0 && (power == 0 || form.power == power);
}

static Link link_of(Form form, Requirement requirement) {
  // As when an inverse gamma node is a variance.
  if (form.bare) return LINK_IDENTITY;
  if (form.unit_slope) return LINK_ADDITIVE;
  return requirement == NEEDS_POWER || form.power == 1 ? LINK_MULTIPLICATIVE
                                                       : LINK_LINEAR;
}

static bool add_dependant(Prover *prover, int node, Proof *proof) {
  const ConjugateFamily *family = prover->family;
  const Analysis *analysis = analyse(prover, node);
  const Form form = output_form(analysis, 0);
  if (!meets(form, family->requirement, proof->power)) return false;
  for (int k = 1; k < analysis->program->n_outputs; k++)
    if (output_form(analysis, k).depends) return false;
  if (family->requirement == NEEDS_POWER) proof->power = form.power;
  const Probe probe = form.switched   ? PROBE_SWITCHED
                      : form.identity ? PROBE_NONE
                                      : PROBE_SCALED;
  if (probe > proof->probe) proof->probe = probe;
  const int label = family->label[prover->walk->model->declaration_of[node]];
  proof->links |= (uint64_t)1
                  << (label * N_LINKS + link_of(form, family->requirement));
  return true;
}

// Moves the deterministic nodes to the front and counts them; -1 if a
// stochastic one is of the wrong family.
static int separate_computed(const Prover *prover) {
  Walk *walk = prover->walk;
  int n_computed = 0;
  for (int i = 0; i < walk->n_found; i++) {
    const int node = walk->node[i];
    const int d = walk->model->declaration_of[node];
    if (walk->model->declaration[d].stochastic) {
      if (!prover->family->dependant[d]) return -1;
      continue;
    }
    walk->node[i] = walk->node[n_computed];
    walk->node[n_computed++] = node;
  }
  return n_computed;
}

// Follows one path down to a density. Most targets that are not conjugate fail
// at the first, which spares a search of all that they feed.
static bool first_dependant_fits(const Prover *prover, int node) {
  const Model *model = prover->walk->model;
  do {
    const Declaration *declaration = declaration_of(model, node);
    const int cell =
        index_get(&declaration->target->base, node - declaration->first_node);
    if (model->edge_start[cell] == model->edge_start[cell + 1]) return true;
    node = model->readers[model->edge[model->edge_start[cell]]].first_node;
    if (!prover->live[node]) return true;
  } while (!declaration_of(model, node)->stochastic);
  return prover->family->dependant[model->declaration_of[node]] != NULL;
}

Proof prove_conjugacy(Prover *prover, int target) {
  Walk *walk = prover->walk;
  const Model *model = walk->model;
  if (!first_dependant_fits(prover, target)) return (Proof){0};
  const int size = node_cells(model, target, prover->slice_cells);
  walk_begin(walk, prover->live);
  walk_down(walk, prover->slice_cells, size, REACH_STOCHASTIC);
  const int n_computed = separate_computed(prover);
  if (n_computed < 0) return (Proof){0};
  sort_nodes(walk->node, n_computed, model->computed_depth, prover->scratch);
  pool_release(prover->scratch);

  prover->target = target;
  prover->scalar_target = declaration_of(model, target)->target->n_axes == 0;
  prover->form[target] = FORM_OF_TARGET;
  for (int i = 0; i < n_computed; i++) {
    const Analysis *analysis = analyse(prover, walk->node[i]);
    prover->form[walk->node[i]] =
        analysis->form[analysis->program->n_instructions - 1];
  }
  Proof proof = {.proved = true, .power = prover->family->power};
  for (int i = n_computed; i < walk->n_found && proof.proved; i++)
    proof.proved = add_dependant(prover, walk->node[i], &proof);

  prover->form[target] = (Form){0};
  for (int i = 0; i < n_computed; i++) prover->form[walk->node[i]] = (Form){0};
  return proof;
}
