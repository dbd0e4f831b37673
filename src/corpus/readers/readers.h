#pragma once

#include "corpus/readers/pairs.h"
#include "corpus/readers/rows.h"

// One reader for each one-file format, for read_pairs() to choose from.
namespace tolk {

constexpr int kMaxNesting = 32;  // of XML elements and JSON values

void read_table(RowReader& rows, const CorpusOptions& corpus, const Languages& languages,
                const PairSink& sink);
void read_json_lines(LineReader& lines, const CorpusOptions& corpus, const Languages& languages,
                     const PairSink& sink);
void read_tmx(TextStream& stream, const Languages& languages, const PairSink& sink);

}  // namespace tolk
