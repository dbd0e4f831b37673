#pragma once

#include <optional>

#include "config/tokens.h"
#include "model/context.h"

// The encoder reads a model's prompt before each source. Nothing outside the model sees it.
namespace tolk {

struct Prompted {
  // `source_rows` may be null.
  Prompted(const Tokens& prompt, const TokenBatch& sources, const ops::RowsInBatch* source_rows);

  TokenBatch batch;
  std::optional<ops::RowsInBatch> rows;
};

// Takes the prompt out of the attention weights that `hooks`, if any, got at this place.
void hide_prompt(const Tokens& prompt, Place place, Hooks* hooks);

}  // namespace tolk
