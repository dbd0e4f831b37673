#include "text/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "base/error.h"

namespace tolk {
namespace {

constexpr size_t kArchiveBlock = 1 << 16;

// libarchive converts names to the thread's locale, and the C locale has only ASCII.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

}  // namespace

ArchiveReader::ArchiveReader(Format format, Source source, fs::path name)
    : source_(std::move(source)),
      name_(std::move(name)),
      archive_(archive_read_new(), archive_read_free) {
  if (format == Format::tar) {
    archive_read_support_format_tar(archive_.get());
  } else {
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
  }
  // An exception must not pass through libarchive, which is C.
  const auto feed = [](archive*, void* self, const void** buffer) -> la_ssize_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      reader.chunk_.clear();
      while (reader.chunk_.empty() && reader.source_(reader.chunk_)) {
      }
    } catch (...) {
      reader.source_error_ = std::current_exception();
      return -1;
    }
    *buffer = reader.chunk_.data();
    return std::ssize(reader.chunk_);
  };
  if (archive_read_open(archive_.get(), this, nullptr, feed, nullptr) != ARCHIVE_OK)
    refuse_damaged();
}

ArchiveReader::ArchiveReader(const fs::path& zip)
    : name_(zip), archive_(archive_read_new(), archive_read_free) {
  archive_read_support_format_zip_seekable(archive_.get());
  if (archive_read_open_filename(archive_.get(), zip.c_str(), kArchiveBlock) != ARCHIVE_OK)
    refuse_damaged();
}

ArchiveReader::~ArchiveReader() = default;

std::optional<std::string> ArchiveReader::next_member() {
  const Utf8Locale for_names;
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) refuse_damaged();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    if (archive_entry_is_encrypted(entry) != 0) refuse("{}: has a password; unpack it", name_);
    const char* name = archive_entry_pathname(entry);
    return fs::path(name == nullptr ? "" : name).lexically_normal();
  }
}

bool ArchiveReader::read(std::string& into) {
  const size_t kept = into.size();
  into.resize(kept + kArchiveBlock);
  const la_ssize_t size = archive_read_data(archive_.get(), into.data() + kept, kArchiveBlock);
  if (size < 0) refuse_damaged();
  into.resize(kept + size);
  return size > 0;
}

void ArchiveReader::refuse_damaged() const {
  if (source_error_) std::rethrow_exception(source_error_);
  refuse("{}: the packed data is damaged or cut short; get a whole copy", name_);
}

}  // namespace tolk
