#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's name

namespace tolk {

class Sha256 {
 public:
  Sha256();

  void add(std::string_view bytes);
  // In lower-case hexadecimal.
  std::string finish();

 private:
  std::shared_ptr<evp_md_ctx_st> state_;
};

std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);
// For downloads of which nothing better is published.
std::string md5_of_file(const std::filesystem::path& path);

}  // namespace tolk
