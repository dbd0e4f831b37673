#include "corpus/readers/pairs.h"

#include "base/error.h"
#include "corpus/readers/readers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

CorpusFormat format_of(Path file, TextStream& stream) {
  if (file.extension() == ".gz") file = file.stem();
  const std::string extension = fold_case(file.extension().string());
  if (extension == ".tsv" || extension == ".tab") return CorpusFormat::tsv;
  if (extension == ".csv") return CorpusFormat::csv;
  if (extension == ".tmx") return CorpusFormat::tmx;
  if (extension == ".jsonl" || extension == ".ndjson") return CorpusFormat::jsonl;

  std::string_view start = stream.peek();
  start.remove_prefix(std::min(start.find_first_not_of(" \r\n"), start.size()));
  if (start.starts_with("PK\3\4")) {
    refuse("{}: a spreadsheet or zip file; save the table as CSV, or unpack it", stream.name());
  }
  if (start.starts_with("<?xml") || start.starts_with("<tmx")) return CorpusFormat::tmx;
  if (start.starts_with('{')) return CorpusFormat::jsonl;
  if (start.find('\t') != std::string::npos) return CorpusFormat::tsv;
  refuse("{}: cannot tell its format; name it, as in --format csv, or give --src and --tgt",
         stream.name());
}

void read_two_files(const CorpusOptions& corpus, const std::string& encoding,
                    const PairSink& sink) {
  AlignedReader reader({corpus.src, corpus.tgt}, encoding);
  while (auto lines = reader.next_unchecked()) {
    sink({std::move(lines->front()), std::move(lines->back()), reader.file(0).lines_read()});
  }
}

const Path& file_of_broken(const CorpusOptions& corpus, const RawPair& pair) {
  if (!corpus.file.empty()) return corpus.file;
  return is_valid_utf8(pair.source) ? corpus.tgt : corpus.src;
}

}  // namespace

void read_pairs(const CorpusOptions& corpus, const Languages& languages,
                const std::string& encoding, const PairSink& sink) {
  const PairSink checked = [&](RawPair pair) {
    if (!is_valid_utf8(pair.source) || !is_valid_utf8(pair.target)) pair.flaw = Flaw::bad_bytes;
    sink(std::move(pair));
  };
  if (corpus.file.empty()) return read_two_files(corpus, encoding, checked);

  auto stream = std::make_unique<TextStream>(corpus.file, encoding);
  const CorpusFormat format =
      corpus.format == CorpusFormat::automatic ? format_of(corpus.file, *stream) : corpus.format;
  if (format == CorpusFormat::tmx) return read_tmx(*stream, languages, checked);
  LineReader lines(std::move(stream));
  if (format == CorpusFormat::jsonl) return read_json_lines(lines, corpus, languages, checked);
  RowReader rows(lines, format, corpus);
  read_table(rows, corpus, languages, checked);
}

void refuse_broken(const CorpusOptions& corpus, const RawPair& pair) {
  if (pair.flaw == Flaw::bad_bytes) refuse_encoding(file_of_broken(corpus, pair), pair.line);
  refuse("{}:{}: not a JSON object nested at most {} deep; JSON Lines has one on each line",
         corpus.file, pair.line, kMaxNesting);
}

std::string place_of_broken(const CorpusOptions& corpus, const RawPair& pair) {
  return fmt::format("{}:{}", file_of_broken(corpus, pair), pair.line);
}

}  // namespace tolk
