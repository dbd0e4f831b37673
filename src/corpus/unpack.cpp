#include "corpus/unpack.h"

#include <zlib.h>

#include <fstream>
#include <list>
#include <sstream>

#include "base/error.h"
#include "text/byte_stream.h"

namespace tolk {
namespace {

[[noreturn]] void fail_download(const std::string& origin) {
  fail("{}: the download is damaged or cut short; try again", origin);
}

// That is where gzip has its checksum.
void read_to_end(ByteStream& bytes) {
  for (std::string chunk; bytes.read(chunk);) chunk.clear();
}

// <seg id="1">text</seg>. These files leave & and < bare, so they are no XML.
std::string segments_of(const std::string& sgml) {
  std::istringstream lines(sgml);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("<seg ")) continue;
    const size_t begin = line.find('>') + 1;
    text += line.substr(begin, line.rfind("</seg>") - begin) + '\n';
  }
  return text;
}

std::string gzip(std::string text) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    fail("cannot start zlib");
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

void unpack(const fs::path& archive, const std::map<std::string, fs::path>& files_by_member,
            const std::string& origin) try {
  ByteStream bytes(archive);
  ArchiveReader tar(
      ArchiveReader::Format::tar, [&](std::string& into) { return bytes.read(into); }, origin);
  auto missing = files_by_member;
  std::list<AtomicFile> files;
  while (const auto member = tar.next_member()) {
    const auto wanted = missing.extract(*member);
    if (!wanted) continue;
    AtomicFile& file = files.emplace_back(wanted.mapped());
    std::string content;
    while (tar.read(content)) {
      if (!member->ends_with(".sgm")) file.write(std::exchange(content, {}));
    }
    if (content.empty()) continue;
    const std::string text = segments_of(content);
    file.write(wanted.mapped().extension() == ".gz" ? gzip(text) : text);
  }
  read_to_end(bytes);
  if (!missing.empty()) fail("{}: has no {}", origin, missing.begin()->first);
  for (AtomicFile& file : files) file.commit();
} catch (const InputError&) {
  fail_download(origin);
}

void check_gzip(const fs::path& file, const std::string& origin) {
  if (std::ifstream(file).get() != 0x1f) fail_download(origin);
  try {
    ByteStream bytes(file);
    read_to_end(bytes);
  } catch (const InputError&) {
    fail_download(origin);
  }
}

}  // namespace tolk
