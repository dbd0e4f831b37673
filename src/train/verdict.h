#pragma once

#include "train/validator.h"

namespace tolk {

// What fine-tuning did to the BLEU of the same sentences, and whether that could be chance.
std::string describe_bleu_change(const Validation& before, const Validation& after);

}  // namespace tolk
