#pragma once

#include <span>
#include <vector>

#include "model/transformer.h"

namespace tolk {

using TokenSpans = std::vector<std::span<const Token>>;

// Each sentence with EOS after it, as sources and labels have.
TokenBatch pack_with_eos(const Transformer& model, const TokenSpans& sentences);

// The decoder's output under teacher forcing: [target tokens with EOS, d_model].
Tensor teacher_force(const Transformer& model, const TokenSpans& sources, const TokenSpans& targets,
                     Mode mode, Hooks* hooks);

}  // namespace tolk
