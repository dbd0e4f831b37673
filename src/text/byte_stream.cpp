#include "text/byte_stream.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "text/file_types.h"

namespace tolk {
namespace {

constexpr size_t kChunk = 1 << 16;
constexpr int kGzipWindow = 16 + MAX_WBITS;

constexpr std::string_view kGzipMagic = "\x1f\x8b";
// xz, zstd, pzstd, and bzip2 with and without data. A ? is any byte.
constexpr std::array<std::string_view, 5> kOtherMagics{
    "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18", "BZh?1AY&SY", "BZh?\x17rE8P"};

// As far as both go.
bool fits_magic(std::string_view bytes, std::string_view magic) {
  const size_t size = std::min(bytes.size(), magic.size());
  return std::ranges::equal(bytes.substr(0, size), magic.substr(0, size),
                            [](char byte, char wanted) { return byte == wanted || wanted == '?'; });
}

}  // namespace

ByteStream::ByteStream(InputFile input) : name_(input.path) {
  if (input.contents) {
    raw_ = std::move(*input.contents);
    started_ = ended_ = true;
    return;
  }
  name_ =
      file_.emplace(input.path == "-" ? File::standard_input() : File(input.path, O_RDONLY)).path();
  if (is_zip(input.path)) open_zip(std::move(input));
}

void ByteStream::open_zip(InputFile input) {
  if (input.member.empty()) {
    const std::vector<std::string> members = zip_members(input.path);
    if (members.size() != 1) {
      refuse("{}: a zip archive of {} files; unpack it, or give a corpus to --corpus", name_,
             members.size());
    }
    input.member = members.front();
  }
  name_ = input.name();
  started_ = true;
  archive_.emplace(input.path);
  while (archive_->next_member().value() != input.member) {
  }
}

ByteStream::~ByteStream() {
  if (gzip_) inflateEnd(gzip_.get());
}

void ByteStream::start_unpacking() {
  const auto starts_with = [&](std::string_view magic) {
    while (raw_.size() < magic.size() && fits_magic(raw_, magic) && read_raw()) {
    }
    return raw_.size() >= magic.size() && fits_magic(raw_, magic);
  };
  if (starts_with(kGzipMagic)) {
    gzip_ = std::make_unique<z_stream>();
    if (inflateInit2(gzip_.get(), kGzipWindow) != Z_OK) fail("cannot start zlib");
  } else if (std::ranges::any_of(kOtherMagics, starts_with)) {
    const auto give_raw = [this](std::string& into) {
      if (raw_.empty() && !read_raw()) return false;
      into += std::exchange(raw_, {});
      return true;
    };
    archive_.emplace(ArchiveReader::Format::compressed, give_raw, name_);
    if (!archive_->next_member()) archive_.reset();  // it was empty
  }
}

bool ByteStream::read(std::string& into) {
  if (!std::exchange(started_, true)) start_unpacking();
  if (archive_) return archive_->read(into);
  if (raw_.empty() && !read_raw()) {
    if (inside_gzip_member_) refuse("{}: the gzip data is cut short; get a whole copy", name());
    return false;
  }
  if (gzip_) {
    inflate_into(into);
  } else {
    into += raw_;
    raw_.clear();
  }
  return true;
}

bool ByteStream::can_read_without_waiting() const {
  return ended_ || !raw_.empty() || file_.value().can_read_without_waiting();
}

bool ByteStream::read_raw() {
  if (ended_) return false;  // a terminal would wait again
  const size_t kept = raw_.size();
  raw_.resize(kept + kChunk);
  raw_.resize(kept + file_.value().read_some(raw_.data() + kept, kChunk));
  ended_ = raw_.size() == kept;
  return !ended_;
}

void ByteStream::inflate_into(std::string& into) {
  // Bounded, so that a small file cannot unpack to gigabytes in one go.
  constexpr size_t kRoom = 4 * kChunk;
  const size_t kept = into.size();
  into.resize(kept + kRoom);
  gzip_->next_in = reinterpret_cast<Bytef*>(raw_.data());
  gzip_->avail_in = raw_.size();
  gzip_->next_out = reinterpret_cast<Bytef*>(into.data() + kept);
  gzip_->avail_out = kRoom;
  const int status = inflate(gzip_.get(), Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END) {
    refuse("{}: the gzip data is damaged; get a whole copy", name());
  }
  into.resize(into.size() - gzip_->avail_out);
  raw_.erase(0, raw_.size() - gzip_->avail_in);
  inside_gzip_member_ = status != Z_STREAM_END;
  if (!inside_gzip_member_) inflateReset(gzip_.get());  // `cat a.gz b.gz` is one file
}

}  // namespace tolk
