#include "convert/hub.h"

#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "text/sentence_piece.h"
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

std::string first_word(const fs::path& file) {
  return fs::exists(file) ? normalize(read_file(file)) : "";
}

bool matches(const std::string& text, const char* form) {
  constexpr size_t kLongest = 256;
  return text.size() < kLongest && std::regex_match(text, std::regex(form));
}

bool is_commit(const std::string& text) { return matches(text, "[0-9a-f]{40}"); }

}  // namespace

Snapshot::Snapshot(std::string name, std::string revision, const fs::path& scratch)
    : name_(std::move(name)),
      revision_(std::move(revision)),
      is_offline_(matches(fold_case(environment("HF_HUB_OFFLINE")), "1|on|yes|true")),
      exchange_{normalize(variable_or("HF_TOKEN", first_word(home() / "token"))), "X-Repo-Commit"},
      folder_(scratch) {
  if (!matches(name_, R"(\w[-.\w]*/\w[-.\w]*)")) {
    refuse("{}: neither a folder nor a name on the hub, such as google-t5/t5-small", name_);
  }
  if (!matches(revision_, R"(\w[-.\w]*(/\w[-.\w]*)*)"))
    refuse("--revision takes a branch, a tag or a commit, not '{}'", revision_);
  const fs::path cache = fs::path(variable_or("HF_HUB_CACHE", home() / "hub")) /
                         ("models--" + replace_all(name_, "/", "--"));
  const fs::path reference = cache / "refs" / revision_;
  if (is_offline_) {
    folder_ = cache / "snapshots" / (is_commit(revision_) ? revision_ : first_word(reference));
    if (!fetch(kTheirConfig)) refuse("{}: not in {}; unset HF_HUB_OFFLINE", name_, cache);
    return;
  }
  log::info("Getting {} from {}", name_, endpoint());
  if (!download_to(scratch, kTheirConfig)) {
    refuse(
        "{}: no such folder, and no such public model at {} in revision {}; a private one needs "
        "HF_TOKEN",
        name_, endpoint(), revision_);
  }
  const std::string commit = exchange_.header_value;
  if (!is_commit(commit)) return;
  folder_ = cache / "snapshots" / commit;
  check_can_write_in(folder_);
  fs::create_directories(folder_);
  write_file_if_changed(folder_ / kTheirConfig, read_file(scratch / kTheirConfig));
  if (revision_ != commit) {
    fs::create_directories(reference.parent_path());
    write_file_if_changed(reference, commit);
  }
  revision_ = commit;  // so that all files are of one, even if the branch moves
}

bool Snapshot::fetch(const std::string& file) {
  return fs::exists(folder_ / file) || (!is_offline_ && download_to(folder_, file));
}

bool Snapshot::download_to(const fs::path& folder, const std::string& file) {
  AtomicFile copy(folder / file);
  const std::string address = fmt::format("{}/{}/resolve/{}/{}", endpoint(), name_,
                                          replace_all(revision_, "/", "%2F"), file);
  const bool is_found = download(address, copy.partial(), &exchange_);
  if (is_found) copy.commit();
  return is_found;
}

}  // namespace tolk::hf
