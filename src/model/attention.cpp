#include "model/attention.h"

#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {

std::unique_ptr<Attention> make_attention(const Scope& scope, const ModelOptions& options,
                                          Site site) {
  if (site.place == Place::cross) return std::make_unique<CrossAttention>(scope, options, site);
  switch (mechanism_at(options, site)) {
    case Mechanism::window:
      return make_window_attention(scope, options, site, options.heads);
    case Mechanism::local_global:
      return make_window_attention(scope, options, site, options.local_head_count());
    case Mechanism::routed:
      return make_routed_attention(scope, options, site);
    case Mechanism::latent:
      return make_latent_attention(scope, options, site);
    case Mechanism::delta:
      return make_delta_attention(scope, options, site);
    case Mechanism::standard:
      break;
  }
  return std::make_unique<SelfAttention>(scope, options, site);
}

}  // namespace tolk
