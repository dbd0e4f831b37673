#include "corpus/readers/pairs.h"

#include "base/error.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/readers.h"
#include "documents/document.h"
#include "text/file_types.h"
#include "text/unicode.h"

namespace tolk {
namespace {

CorpusFormat format_of(TextStream& stream, const Reading& reading) {
  const std::string extension = fold_case(without_compression(stream.name()).extension().string());
  if (extension == ".tsv" || extension == ".tab") return CorpusFormat::tsv;
  if (extension == ".csv") return CorpusFormat::csv;
  if (extension == ".tmx") return CorpusFormat::tmx;
  if (extension == ".jsonl" || extension == ".ndjson") return CorpusFormat::jsonl;
  if (format_by_extension(stream.name()) == DocumentFormat::xliff) return CorpusFormat::xliff;
  if (format_by_extension(stream.name()) == DocumentFormat::po) return CorpusFormat::po;

  std::string_view start = stream.peek();
  start.remove_prefix(std::min(start.find_first_not_of(" \r\n"), start.size()));
  if (start.starts_with('<') && start.find("<xliff") != std::string_view::npos)
    return CorpusFormat::xliff;
  if (start.starts_with("<?xml") || start.starts_with("<tmx")) return CorpusFormat::tmx;
  // "{0} files" is text.
  const size_t second = std::min(start.find_first_not_of(" \t\r\n", 1), start.size());
  if (start.starts_with('{') && start.substr(second).starts_with('"')) return CorpusFormat::jsonl;
  if (extension == ".json" && start.starts_with('['))
    refuse("{}: is a JSON array; write one object on each line, as jq -c '.[]' does",
           stream.name());
  if (start.find('\t') != std::string::npos) return CorpusFormat::tsv;
  refuse("{}: cannot tell its format; name it, as in {}csv, or give two files", stream.name(),
         reading.option("format"));
}

// A corpus's two files, if it has two. OPUS ships them in one zip, named by their languages.
std::vector<InputFile> two_files(const CorpusOptions& corpus, const Reading& reading) {
  if (corpus.file.empty()) return {corpus.src, corpus.tgt};
  if (!is_zip(corpus.file)) return {};
  const std::vector<std::string> members = zip_members(corpus.file);
  if (members.size() == 1) return {};
  std::vector<InputFile> files;
  for (const size_t side : {0, 1}) {
    std::vector<int> fits;
    fits.reserve(members.size());
    for (const std::string& member : members)
      fits.push_back(reading.fit(language_in_name(member), side));
    const auto best = std::ranges::max_element(fits);
    if (best == fits.end() || *best == 0) break;
    if (std::ranges::count(fits, *best) > 1) {
      refuse("{}: has several files of one language ({}); unpack it", corpus.file,
             list_labels(members));
    }
    files.emplace_back(corpus.file, members[best - fits.begin()]);
  }
  if (files.size() < 2 || files[0].member == files[1].member) {
    refuse("{}: choose two of its files ({}) by their extensions with --langs, or unpack it",
           corpus.file, list_labels(members));
  }
  return files;
}

void read_two_files(const std::vector<InputFile>& files, const Encoding& encoding,
                    const PairSink& sink) {
  AlignedReader reader(files, encoding);
  while (auto lines = reader.next_unchecked()) {
    sink({std::move(lines->front()), std::move(lines->back()), reader.file(0).lines_read()});
  }
}

const Path& file_of_broken(const CorpusOptions& corpus, const RawPair& pair) {
  if (!corpus.file.empty()) return corpus.file;
  return is_valid_utf8(pair.source) ? corpus.tgt : corpus.src;
}

}  // namespace

void read_pairs(const CorpusOptions& corpus, const Reading& reading, const PairSink& sink) {
  const PairSink checked = [&](RawPair pair) {
    if (!is_valid_utf8(pair.source) || !is_valid_utf8(pair.target)) pair.flaw = Flaw::bad_bytes;
    sink(std::move(pair));
  };
  Encoding encoding = reading.text_encoding();
  if (const auto files = two_files(corpus, reading); !files.empty())
    return read_two_files(files, encoding, checked);

  encoding.reads_charset =
      corpus.format == CorpusFormat::po || format_by_extension(corpus.file) == DocumentFormat::po;
  auto stream = std::make_unique<TextStream>(corpus.file, encoding);
  const CorpusFormat format =
      corpus.format == CorpusFormat::automatic ? format_of(*stream, reading) : corpus.format;
  if (format == CorpusFormat::tmx) return read_tmx(*stream, reading, checked);
  if (format == CorpusFormat::xliff || format == CorpusFormat::po)
    return read_bilingual_file(*stream, format, reading, checked);
  LineReader lines(std::move(stream));
  if (format == CorpusFormat::jsonl) return read_json_lines(lines, corpus, reading, checked);
  CorpusOptions table = corpus;
  if (reading.is_first_version && format == CorpusFormat::tsv &&
      table.quotes == Quotes::automatic) {
    table.quotes = Quotes::text;
  }
  RowReader rows(lines, format, table, [&](int64_t line) -> Quotes {
    refuse(
        "{0}:{1}: cannot tell whether these quotes are text. If a spreadsheet added them, pass "
        "{2}cells, and else {2}text",
        lines.name(), line, reading.option("quotes"));
  });
  read_table(rows, corpus, reading, checked);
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
