#pragma once

#include "corpus/training_data.h"

// What a corpus does with numbers, by a sample.
namespace tolk {

// Whether it changes lines of digits alone, as one does that spells numbers out or reverses them.
bool translates_numbers(const TrainingData& data);

// Whether numbers of several digits mostly come through as they are, if it has any.
bool copies_numbers(const TrainingData& data);

}  // namespace tolk
