#include "base/download.h"

#include <fcntl.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/progress.h"

#ifdef TOLK_WITH_CURL
#include <curl/curl.h>

#include <exception>
#include <memory>
#endif

namespace tolk {
namespace {

#ifdef TOLK_WITH_CURL

struct Transfer {
  CURL* curl;
  File& file;
  std::string name;
  Progress progress{0};
  int64_t received = 0;
  std::exception_ptr error = nullptr;  // it must not pass through libcurl, which is C
};

size_t receive(char* bytes, size_t /*one*/, size_t count, void* state) {
  auto& transfer = *static_cast<Transfer*>(state);
  try {
    HostedWork::fail_if_interrupted();
    transfer.file.write({bytes, count});
    transfer.received += static_cast<int64_t>(count);
    curl_off_t total = 0;
    curl_easy_getinfo(transfer.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    if (total >> 24 > 0) {
      transfer.progress.update(transfer.received >> 20, total >> 20, "MiB of " + transfer.name);
    }
    return count;
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
}

bool download_url(const std::string& url, File& into) {
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) fail("cannot start libcurl");

  Transfer transfer{.curl = curl, .file = into, .name = fs::path(url).filename()};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 5L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);  // gives up on 20 silent seconds
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 20L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const std::string bundle = environment(variable);
    if (!bundle.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle.c_str());
  }
  const CURLcode status = curl_easy_perform(curl);
  if (transfer.error) std::rethrow_exception(transfer.error);
  long answer = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer);
  if (status == CURLE_FILE_COULDNT_READ_FILE || answer == 404 || answer == 401) return false;
  if (status != CURLE_OK) {
    fail("cannot download {}: {}", url,
         answer >= 400 ? fmt::format("HTTP status {}", answer) : curl_easy_strerror(status));
  }
  return true;
}

#else

bool download_url(const std::string& url, File& /*into*/) {
  fail("cannot download {}: this build has no libcurl", url);
}

#endif

}  // namespace

bool download(const std::string& address, File& into) {
  if (address.find("://") != std::string::npos) return download_url(address, into);
  if (!fs::exists(address)) return false;
  File(address, O_RDONLY).read_all([&](std::string_view bytes) { into.write(bytes); });
  return true;
}

}  // namespace tolk
