#pragma once

#include "model/attention.h"

// Variants of self-attention from after the paper. docs/attention.md has the equations.
namespace tolk {

// Heads with a number below `local_heads` see a window, and the others everything.
std::unique_ptr<Attention> make_window_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site, int local_heads);
std::unique_ptr<Attention> make_routed_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site);
std::unique_ptr<Attention> make_latent_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site);
std::unique_ptr<Attention> make_delta_attention(const Scope& scope, const ModelOptions& options,
                                                Site site);

}  // namespace tolk
