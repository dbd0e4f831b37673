#pragma once

#include "documents/document_file.h"
#include "text/languages.h"
#include "text/marked_text.h"

// Files with more in them than text: to segments and back. See docs/documents.md.
namespace tolk {

enum class DocumentFormat { text, html, xliff, po, srt };
constexpr auto names_of(DocumentFormat) { return std::array{"text", "html", "xliff", "po", "srt"}; }

struct SourceSegment : MarkedText {
  int64_t line = 0;
};

struct TargetSegment : MarkedText {
  std::vector<std::string> notes{};  // for whoever reviews it
};

struct Document {
  std::vector<SourceSegment> segments{};
  Languages languages{};  // as far as it declares them
  // The whole text again, with a translation into that language for each segment.
  std::function<std::string(std::span<const TargetSegment>, const std::string& language)> write{};
};

// A segment that a bilingual file has a translation of, or lacks it.
struct TranslationUnit {
  MarkedText source;
  MarkedText target;
  int64_t line;
};

struct TranslationMemory {
  Languages languages{};
  std::vector<TranslationUnit> units{};
};

// Any unknown extension is text's.
DocumentFormat format_by_extension(const fs::path& file);
// Refuses a name such as a.docx or a.vtt, whose syntax would not survive as lines of text.
void check_is_translatable(const fs::path& file);
// With their dots.
std::vector<std::string> document_extensions();

// In the encoding that is given, or else in the one that it declares.
DocumentFile read_document_file(const InputFile& input, const std::string& encoding,
                                DocumentFormat format);

// Each refuses a damaged file, and must not outlive it.
Document read_document(const DocumentFile& file, DocumentFormat format);
Document read_html(const DocumentFile& file);
Document read_xliff(const DocumentFile& file);
Document read_po(const DocumentFile& file);
Document read_srt(const DocumentFile& file);
TranslationMemory read_xliff_memory(const DocumentFile& file);
TranslationMemory read_po_memory(const DocumentFile& file);

}  // namespace tolk
