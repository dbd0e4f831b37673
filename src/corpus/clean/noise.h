#pragma once

#include "base/random.h"
#include "corpus/clean/words.h"

namespace tolk::clean {

// What a pair may be, as far as it takes statistics to tell.
enum class Noise {
  none,
  misaligned,
  swapped,
  short_source,
  short_target,
  foreign_source,
  foreign_target
};
constexpr std::array kNoiseReasons{"",
                                   "misaligned",
                                   "swapped",
                                   "truncated source",
                                   "truncated target",
                                   "wrong source language",
                                   "wrong target language"};

// A good pair made into an example of that noise, with text from `other` where it needs some.
WordsPair with_noise(WordsPair pair, const WordsPair& other, Noise noise, Random& random);

}  // namespace tolk::clean
