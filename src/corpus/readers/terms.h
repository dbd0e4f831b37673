#pragma once

#include "corpus/readers/reading.h"
#include "text/glossary.h"

namespace tolk {

// From TSV, CSV or TBX. See docs/translating.md.
Glossary read_glossary(const Path& file, const Reading& reading);

// For read_glossary() to choose from.
std::vector<Glossary::Entry> read_tbx(TextStream& stream, const Reading& reading);

}  // namespace tolk
