#pragma once

#include <span>
#include <vector>

#include "model/context.h"
#include "text/tokenizer.h"

namespace tolk {

// Sources and labels have the end mark after them; the decoder's input has the start mark before.
enum class Mark { start, end };

TokenBatch pack(const std::vector<std::span<const Token>>& sentences, Mark mark, at::Device device);

}  // namespace tolk
