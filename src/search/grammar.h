#pragma once

#include <span>

#include "config/tokens.h"

namespace tolk {

// The token sequences that one sentence's translation may be. The search knows no more of a
// grammar than this.
class Grammar {
 public:
  virtual ~Grammar() = default;

  // Of its shortest sequence, without EOS.
  virtual size_t min_length() const = 0;
  // All that its sequences use.
  virtual Tokens alphabet() const = 0;
  // The tokens, EOS among them, with which `start` can still become one of at most `max_length`.
  // `start` was made of such tokens, so there is always one.
  virtual Tokens continuations(std::span<const Token> start, size_t max_length) const = 0;
};

}  // namespace tolk
