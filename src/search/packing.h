#pragma once

#include <span>
#include <vector>

#include "model/transformer.h"
#include "text/tokenizer.h"

namespace tolk {

// Sources and labels have the end mark after them; the decoder's input has the start mark before.
enum class Mark { start, end };

TokenBatch pack(const std::vector<std::span<const Token>>& sentences, Mark mark, at::Device device);

// The decoder's output along given targets: [target tokens and end marks, d_model].
Tensor whole_pass(const Transformer& model, const std::vector<std::span<const Token>>& sources,
                  const std::vector<std::span<const Token>>& targets, Mode mode, Hooks* hooks);

}  // namespace tolk
