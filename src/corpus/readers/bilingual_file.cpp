// Pairs from a localisation file, which has one source language and one target language.
#include "base/error.h"
#include "corpus/readers/readers.h"
#include "documents/document.h"
#include "documents/inline_codes.h"

namespace tolk {

void read_bilingual_file(TextStream& stream, CorpusFormat format, const Reading& reading,
                         const PairSink& sink) {
  const DocumentFile file = DocumentFile::read(stream);
  const TranslationMemory memory =
      format == CorpusFormat::po ? read_po_memory(file) : read_xliff_memory(file);
  const Languages& own = memory.languages;
  const auto fits = [&](const std::string& declared, size_t side) {
    return declared.empty() || !reading.languages.are_known() || reading.fit(declared, side) > 0;
  };
  const bool is_turned = !fits(own.source, 0) || !fits(own.target, 1);
  if (is_turned && (!fits(own.source, 1) || !fits(own.target, 0))) {
    refuse("{}: is translated {}to {}, and not from {} to {}; name its languages with --langs",
           file.name, own.source.empty() ? "" : "from " + own.source + ' ',
           own.target.empty() ? "another language" : own.target, reading.languages.source,
           reading.languages.target);
  }
  for (const auto& [source, target, line] : memory.units) {
    RawPair pair{text_for_training(source, target), text_for_training(target, source), line};
    if (pair.target.empty()) pair.flaw = Flaw::unconfirmed;
    if (is_turned) std::swap(pair.source, pair.target);
    sink(std::move(pair));
  }
}

}  // namespace tolk
