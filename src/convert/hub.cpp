#include "convert/hub.h"

#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "text/unicode.h"

namespace tolk::hf {
namespace {

constexpr const char* kTheirConfig = "config.json";

std::string variable_or(const char* name, const std::string& otherwise) {
  const std::string value = environment(name);
  return value.empty() ? otherwise : value;
}

std::string endpoint() { return variable_or("HF_ENDPOINT", "https://huggingface.co"); }

fs::path home() { return variable_or("HF_HOME", cache_folder() / "huggingface"); }

std::string read_trimmed(const fs::path& file) {
  return fs::exists(file) ? normalize(read_file(file)) : "";
}

bool matches(const std::string& text, const char* form) {
  constexpr size_t kLongest = 256;
  return text.size() < kLongest && std::regex_match(text, std::regex(form));
}

bool is_commit(const std::string& text) { return matches(text, "[0-9a-f]{40}"); }

}  // namespace

Snapshot::Snapshot(std::string name, std::string revision, fs::path scratch)
    : name_(std::move(name)),
      revision_(std::move(revision)),
      is_offline_(matches(fold_case(environment("HF_HUB_OFFLINE")), "1|on|yes|true")),
      token_(normalize(variable_or("HF_TOKEN", read_trimmed(home() / "token")))),
      folder_(std::move(scratch)) {
  if (!matches(name_, R"(\w[-.\w]*/\w[-.\w]*)")) {
    refuse("{}: neither a folder nor a name on the hub, such as google-t5/t5-small", name_);
  }
  if (!matches(revision_, R"(\w[-.\w]*(/\w[-.\w]*)*)"))
    refuse("--revision takes a branch, a tag or a commit, not '{}'", revision_);
  const fs::path cache = fs::path(variable_or("HF_HUB_CACHE", home() / "hub")) /
                         ("models--" + replace_all(name_, "/", "--"));
  const fs::path reference = cache / "refs" / revision_;
  const fs::path cached =
      cache / "snapshots" / (is_commit(revision_) ? revision_ : read_trimmed(reference));
  const bool is_cached = fs::exists(cached / kTheirConfig);
  std::string commit;
  try {
    if (!is_offline_) commit = ask_for_commit();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (!is_cached) throw;
    log::warn("{}; reading {} instead", error.what(), cached);
    is_offline_ = true;
  }
  if (is_offline_) {
    if (!is_cached) refuse("{}: not in {}; unset HF_HUB_OFFLINE", name_, cache);
    folder_ = cached;
    return;
  }
  if (is_commit(commit)) {
    folder_ = cache / "snapshots" / commit;
    check_can_write_in(folder_);
    fs::create_directories(folder_);
    if (revision_ != commit) {
      fs::create_directories(reference.parent_path());
      write_file_if_changed(reference, commit);
    }
    revision_ = commit;  // so that all files are of one, even if the branch moves
  }
  fetch(kTheirConfig);
}

bool Snapshot::fetch(const std::string& file) {
  if (fs::exists(folder_ / file)) return true;
  if (is_offline_) return false;
  AtomicFile copy(folder_ / file);
  HttpExchange exchange{token_, ""};
  const bool is_found = download(address_of(file), copy.partial(), &exchange);
  if (is_found) copy.commit();
  return is_found;
}

// With HEAD, as huggingface_hub asks: a mirror may name the commit in no other answer.
std::string Snapshot::ask_for_commit() {
  log::info("Getting {} from {}", name_, endpoint());
  AtomicFile no_body(folder_ / kTheirConfig);
  HttpExchange exchange{token_, "X-Repo-Commit", /*wants_body=*/false};
  if (!download(address_of(kTheirConfig), no_body.partial(), &exchange)) {
    refuse(
        "{}: no such folder, and no such public model at {} in revision {}; a private one needs "
        "HF_TOKEN",
        name_, endpoint(), revision_);
  }
  return exchange.header_value;
}

std::string Snapshot::address_of(const std::string& file) const {
  return fmt::format("{}/{}/resolve/{}/{}", endpoint(), name_, replace_all(revision_, "/", "%2F"),
                     file);
}

}  // namespace tolk::hf
