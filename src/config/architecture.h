#pragma once

#include <utility>

#include "config/declare.h"

// The types in which a model's architecture is given.
namespace tolk {

enum class NormPlacement { post, pre };
constexpr auto names_of(NormPlacement) { return std::array{"post", "pre"}; }

enum class NormKind { layer, rms };
constexpr auto names_of(NormKind) { return std::array{"layer", "rms"}; }

struct NormStyle {
  NormKind kind = NormKind::layer;
  double epsilon = 1e-5;
};

enum class Positions { sinusoidal, learned, rotary, relative, alibi, none };
constexpr auto names_of(Positions) {
  return std::array{"sinusoidal", "learned", "rotary", "relative", "alibi", "none"};
}

enum class Nonlinearity { relu, swish, gelu_tanh };
constexpr auto names_of(Nonlinearity) { return std::array{"relu", "swish", "gelu_tanh"}; }

enum class Tying { all, target, inputs, none };
constexpr auto names_of(Tying) { return std::array{"all", "target", "inputs", "none"}; }

enum class Mechanism { standard, window, local_global, routed, latent, delta };
constexpr auto names_of(Mechanism) {
  return std::array{"standard", "window", "local_global", "routed", "latent", "delta"};
}

// The heads of the other mechanisms share weights that do not come apart by head.
constexpr bool can_be_pruned(Mechanism mechanism) {
  return mechanism == Mechanism::standard || mechanism == Mechanism::window ||
         mechanism == Mechanism::local_global;
}

// Encoder self-attention, decoder self-attention or cross-attention.
enum class Place { encoder, decoder, cross };
constexpr auto names_of(Place) { return std::array{"encoder", "decoder", "cross"}; }

// One attention sub-layer, such as "cross.2".
struct Site {
  Place place;
  int layer;

  bool operator==(const Site&) const = default;
  bool operator<(const Site& other) const {
    return std::pair(place, layer) < std::pair(other.place, other.layer);
  }
  std::string name() const { return name_of(place) + ("." + std::to_string(layer)); }
};

// One attention head, such as "cross.2.0". It keeps its number when others are pruned.
struct HeadId {
  Site site;
  int number;

  bool operator==(const HeadId&) const = default;
  std::string name() const { return site.name() + "." + std::to_string(number); }
};

}  // namespace tolk
