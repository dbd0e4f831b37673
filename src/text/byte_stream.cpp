#include "text/byte_stream.h"

#include <fcntl.h>
#include <zlib.h>

#include <utility>

#include "base/error.h"

namespace tolk {
namespace {

constexpr size_t kChunk = 1 << 16;
constexpr int kGzipWindow = 16 + MAX_WBITS;

}  // namespace

ByteStream::ByteStream(const fs::path& path)
    : file_(path == "-" ? File::standard_input() : File(path, O_RDONLY)) {}

ByteStream::~ByteStream() {
  if (gzip_) inflateEnd(gzip_.get());
}

bool ByteStream::read(std::string& into) {
  if (raw_.empty() && !read_raw()) {
    if (inside_gzip_member_) refuse("{}: the gzip data is cut short; get a whole copy", name());
    return false;
  }
  if (!std::exchange(started_, true)) {
    if (raw_ == "\x1f") read_raw();
    if (raw_.starts_with("\x1f\x8b")) {
      gzip_ = std::make_unique<z_stream>();
      if (inflateInit2(gzip_.get(), kGzipWindow) != Z_OK) fail("cannot start zlib");
    }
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
  return ended_ || !raw_.empty() || file_.can_read_without_waiting();
}

bool ByteStream::read_raw() {
  if (ended_) return false;  // a terminal would wait again
  const size_t kept = raw_.size();
  raw_.resize(kept + kChunk);
  raw_.resize(kept + file_.read_some(raw_.data() + kept, kChunk));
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
