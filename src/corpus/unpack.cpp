#include "corpus/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <array>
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

// libarchive ignores gzip's checksum, so ByteStream does the unzipping.
class TarReader {
 public:
  TarReader(const fs::path& file, std::string origin) : bytes_(file), origin_(std::move(origin)) {
    archive_read_support_format_tar(tar_.get());
    const auto feed = [](archive*, void* self, const void** buffer) {
      auto& reader = *static_cast<TarReader*>(self);
      const la_ssize_t size = reader.refill();
      *buffer = reader.chunk_.data();
      return size;
    };
    if (archive_read_open(tar_.get(), this, nullptr, feed, nullptr) != ARCHIVE_OK) {
      fail_download(origin_);
    }
  }

  // Nothing once the file has been read to its end.
  std::optional<std::string> next_member() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar_.get(), &entry);
    if (status < ARCHIVE_WARN) fail_download(origin_);
    if (status != ARCHIVE_EOF) {
      const char* name = archive_entry_pathname(entry);
      return fs::path(name == nullptr ? "" : name).lexically_normal();
    }
    while (const la_ssize_t size = refill()) {
      if (size < 0) fail_download(origin_);
    }
    return std::nullopt;
  }

  void read_member(const auto& take) {
    std::array<char, 1 << 16> buffer{};
    while (const la_ssize_t size = archive_read_data(tar_.get(), buffer.data(), buffer.size())) {
      if (size < 0) fail_download(origin_);
      take(std::string_view(buffer.data(), size));
    }
  }

 private:
  la_ssize_t refill() {
    chunk_.clear();
    try {
      while (chunk_.empty() && bytes_.read(chunk_)) {
      }
    } catch (const std::exception&) {
      return -1;
    }
    return std::ssize(chunk_);
  }

  ByteStream bytes_;
  std::string origin_;
  std::string chunk_;
  std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
};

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
            const std::string& origin) {
  TarReader tar(archive, origin);
  auto missing = files_by_member;
  std::list<AtomicFile> files;
  while (const auto member = tar.next_member()) {
    const auto wanted = missing.extract(*member);
    if (!wanted) continue;
    AtomicFile& file = files.emplace_back(wanted.mapped());
    if (member->ends_with(".sgm")) {
      std::string sgml;
      tar.read_member([&](std::string_view bytes) { sgml += bytes; });
      const std::string text = segments_of(sgml);
      file.write(wanted.mapped().extension() == ".gz" ? gzip(text) : text);
    } else {
      tar.read_member([&](std::string_view bytes) { file.write(bytes); });
    }
  }
  if (!missing.empty()) fail("{}: has no {}", origin, missing.begin()->first);
  for (AtomicFile& file : files) file.commit();
}

void check_gzip(const fs::path& file, const std::string& origin) {
  if (std::ifstream(file).get() != 0x1f) fail_download(origin);
  try {
    ByteStream bytes(file);
    for (std::string chunk; bytes.read(chunk);) chunk.clear();
  } catch (const InputError&) {
    fail_download(origin);
  }
}

}  // namespace tolk
