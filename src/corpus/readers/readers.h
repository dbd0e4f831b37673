#pragma once

#include "corpus/readers/pairs.h"
#include "corpus/readers/rows.h"
#include "documents/xml_reader.h"

// One reader for each one-file format, for read_pairs() to choose from.
namespace tolk {

void read_table(RowReader& rows, const CorpusOptions& corpus, const Reading& reading,
                const PairSink& sink);
void read_json_lines(LineReader& lines, const CorpusOptions& corpus, const Reading& reading,
                     const PairSink& sink);
void read_tmx(TextStream& stream, const Reading& reading, const PairSink& sink);
// XLIFF or PO.
void read_bilingual_file(TextStream& stream, CorpusFormat format, const Reading& reading,
                         const PairSink& sink);

}  // namespace tolk
