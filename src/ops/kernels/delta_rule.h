#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// One head of one sentence; see ops/delta_rule.h.
struct DeltaRows {
  Matrix queries;
  Matrix keys;
  Matrix values;
  Matrix decays;  // exp g. Among the gradients, that of g itself
  Matrix strengths;
  Matrix output;
};

void delta_rule(const DeltaRows& rows);

// Reads gradients.output, and writes the others.
void delta_rule_backward(const DeltaRows& rows, const DeltaRows& gradients);

}  // namespace tolk::kernels
