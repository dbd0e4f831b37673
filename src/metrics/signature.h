#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolk::metrics {

struct SignatureField {
  SignatureField(std::string_view key, std::string_view short_key, std::string_view text)
      : name(key), short_name(short_key), value(text) {}

  std::string name;
  std::string short_name;
  std::string value;
};

// All that a reader needs to know to compute the same score.
using Signature = std::vector<SignatureField>;

// `resampling` describes a significance test, if there was one.
Signature make_signature(size_t references, const Signature& settings,
                         const Signature& resampling = {});

// "nrefs:1|case:mixed|...", or with short names "#:1|c:mixed|...".
std::string to_string(const Signature& signature, bool short_names = false);

inline std::string yes_or_no(bool value) { return value ? "yes" : "no"; }

inline SignatureField case_field(bool lowercase) {
  return {"case", "c", lowercase ? "lc" : "mixed"};
}

}  // namespace tolk::metrics
