#include "documents/document.h"

#include <map>

#include "base/error.h"
#include "text/edits.h"
#include "text/file_types.h"
#include "text/lines.h"

namespace tolk {
namespace {

const std::map<std::string, DocumentFormat>& formats() {
  using enum DocumentFormat;
  static const std::map<std::string, DocumentFormat> all{
      {".txt", text},     {".html", html},   {".htm", html},       {".xhtml", html},
      {".xlf", xliff},    {".xliff", xliff}, {".sdlxliff", xliff}, {".mqxliff", xliff},
      {".mxliff", xliff}, {".txlf", xliff},  {".po", po},          {".pot", po},
      {".srt", srt}};
  return all;
}

std::string extension_of(const fs::path& file) {
  return fold_case(without_compression(file).extension().string());
}

Document read_lines(const DocumentFile& file) {
  Document document;
  const std::vector<ByteRange> lines = file.lines();
  for (const ByteRange line : lines)
    document.segments.push_back(
        {{std::string(line.of(file.text))}, std::ssize(document.segments) + 1});
  document.write = [&file, lines](std::span<const TargetSegment> targets, const std::string&) {
    std::vector<Edit> edits;
    edits.reserve(lines.size());
    for (const ByteRange line : lines) edits.push_back({line, targets[edits.size()].text});
    return apply_edits(file.text, std::move(edits));
  };
  return document;
}

Document read_as(const DocumentFile& file, DocumentFormat format) {
  switch (format) {
    case DocumentFormat::html:
      return read_html(file);
    case DocumentFormat::xliff:
      return read_xliff(file);
    case DocumentFormat::po:
      return read_po(file);
    case DocumentFormat::srt:
      return read_srt(file);
    case DocumentFormat::text:
      break;
  }
  return read_lines(file);
}

}  // namespace

DocumentFormat format_by_extension(const fs::path& file) {
  const auto found = formats().find(extension_of(file));
  return found == formats().end() ? DocumentFormat::text : found->second;
}

void check_is_translatable(const fs::path& file) {
  static const std::map<std::string, const char*> binary{{".docx", "Word (DOCX)"},
                                                         {".odt", "OpenDocument (ODT)"},
                                                         {".pptx", "PowerPoint (PPTX)"},
                                                         {".xlsx", "Excel (XLSX)"},
                                                         {".epub", "EPUB"},
                                                         {".pdf", "PDF"},
                                                         {".rtf", "RTF"},
                                                         {".idml", "InDesign (IDML)"}};
  static const std::map<std::string, const char*> textual{{".tmx", "TMX"},
                                                          {".tbx", "TBX"},
                                                          {".xml", "XML"},
                                                          {".resx", "RESX"},
                                                          {".json", "JSON"},
                                                          {".yaml", "YAML"},
                                                          {".yml", "YAML"},
                                                          {".md", "Markdown"},
                                                          {".vtt", "WebVTT"},
                                                          {".ass", "SubStation Alpha"},
                                                          {".ttml", "TTML"},
                                                          {".markdown", "Markdown"},
                                                          {".xcstrings", "Apple string catalogue"},
                                                          {".svg", "SVG"},
                                                          {".properties", "Java properties"},
                                                          {".strings", "Apple strings"}};
  const std::string extension = extension_of(file);
  if (const auto found = binary.find(extension); found != binary.end())
    refuse("{}: tolk does not translate {} files; save it as HTML or text", file, found->second);
  if (const auto found = textual.find(extension); found != textual.end()) {
    refuse(
        "{}: tolk does not translate {} files, only HTML, XLIFF, PO, SRT and text. Convert it, or "
        "have its lines translated, syntax and all, with --format text",
        file, found->second);
  }
}

std::vector<std::string> document_extensions() {
  std::vector<std::string> extensions;
  for (const auto& [extension, format] : formats()) extensions.push_back(extension);
  return extensions;
}

DocumentFile read_document_file(const InputFile& input, const std::string& encoding,
                                DocumentFormat format) {
  Encoding reading(encoding);
  reading.reads_charset = format == DocumentFormat::html || format == DocumentFormat::po;
  TextStream stream(input, reading);
  DocumentFile file = DocumentFile::read(stream);
  if (format == DocumentFormat::po) file.form = {};  // gettext reads neither a BOM nor UTF-16
  return file;
}

Document read_document(const DocumentFile& file, DocumentFormat format) {
  Document document = read_as(file, format);
  for (const SourceSegment& segment : document.segments) {
    if (segment.text.size() > kMaxLineBytes)
      refuse("{}:{}: a segment is over 1 MiB long; split it into paragraphs", file.name,
             segment.line);
  }
  return document;
}

}  // namespace tolk
