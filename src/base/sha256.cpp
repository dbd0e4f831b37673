#include "base/sha256.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "base/error.h"
#include "base/mapped_file.h"

namespace tolk {

Sha256::Sha256() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!state_ || EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) != 1) {
    fail("cannot start SHA-256");
  }
}

void Sha256::add(std::string_view bytes) {
  EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
}

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string sha256_of_file(const fs::path& path) {
  Sha256 hash;
  File(path, O_RDONLY).read_all([&](std::string_view bytes) { hash.add(bytes); });
  return hash.finish();
}

std::string md5_of_file(const fs::path& path) {
  const MappedFile file(File(path, O_RDONLY));
  std::array<unsigned char, 16> digest{};
  EVP_Digest(file.bytes().data(), file.bytes().size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace tolk
