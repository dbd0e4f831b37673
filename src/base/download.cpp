#include "base/download.h"

#include <fcntl.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/progress.h"

#ifdef TOLK_WITH_CURL
#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <thread>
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
  int64_t resumed_at = 0;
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
      transfer.progress.update(transfer.received >> 20, (transfer.resumed_at + total) >> 20,
                               "MiB of " + transfer.name);
    }
    return count;
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
}

bool may_pass(CURLcode status, long answer) {
  if (status == CURLE_HTTP_RETURNED_ERROR)
    return answer == 408 || answer == 429 || answer == 500 || (answer >= 502 && answer <= 504);
  constexpr std::array kBreaks{CURLE_PARTIAL_FILE,    CURLE_GOT_NOTHING,
                               CURLE_RECV_ERROR,      CURLE_SEND_ERROR,
                               CURLE_HTTP2_STREAM,    CURLE_OPERATION_TIMEDOUT,
                               CURLE_COULDNT_CONNECT, CURLE_COULDNT_RESOLVE_HOST};
  return std::ranges::count(kBreaks, status) > 0;
}

void pause_for(double seconds) {
  for (const Stopwatch clock; clock.seconds() < seconds;) {
    HostedWork::fail_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

// Goes on from where a transfer broke off, for as long as that gets further.
bool transfer_whole(Transfer& transfer, const std::string& url) {
  constexpr int kMostFailures = 4;
  constexpr curl_off_t kLongestPause = 600;
  CURL* curl = transfer.curl;
  const size_t start = transfer.file.size();
  int64_t furthest = 0;
  bool was_reached = false;
  for (int failures = 0;;) {
    transfer.resumed_at = transfer.received;
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, curl_off_t{transfer.received});
    const CURLcode status = curl_easy_perform(curl);
    if (transfer.error) std::rethrow_exception(transfer.error);
    long answer = 0;
    curl_off_t asked_pause = 0;
    curl_off_t connected_at = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &asked_pause);
    curl_easy_getinfo(curl, CURLINFO_CONNECT_TIME_T, &connected_at);
    if (status == CURLE_FILE_COULDNT_READ_FILE || answer == 404 || answer == 401) return false;
    if (transfer.resumed_at > 0 && (status == CURLE_RANGE_ERROR || answer == 416)) {
      transfer.file.truncate(start);  // this server sends only whole files
      transfer.received = 0;
      continue;
    }
    if (status == CURLE_OK) return true;

    was_reached |= connected_at > 0;
    if (transfer.received > furthest) failures = 0;
    furthest = std::max(furthest, transfer.received);
    const std::string cause =
        answer >= 400 ? fmt::format("HTTP status {}", answer) : curl_easy_strerror(status);
    if (!was_reached || !may_pass(status, answer) || failures == kMostFailures ||
        asked_pause > kLongestPause) {
      fail("cannot download {}: {}", url, cause);
    }
    const double seconds = std::max(static_cast<double>(asked_pause), 0.5 * (1 << failures++));
    log::info("{}: {}; trying again in {} s", transfer.name, cause, seconds);
    pause_for(seconds);
  }
}

std::string header_of_answers(CURL* curl, const std::string& name) {
  curl_header* header = nullptr;
  for (int answer = 0;; ++answer) {
    const CURLHcode status = curl_easy_header(curl, name.c_str(), 0, CURLH_HEADER, answer, &header);
    if (status != CURLHE_MISSING) return status == CURLHE_OK ? header->value : "";
  }
}

bool download_url(const std::string& url, File& into, HttpExchange* exchange) {
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) fail("cannot start libcurl");

  Transfer transfer{.curl = curl, .file = into, .name = fs::path(url).filename()};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "tolk/" TOLK_VERSION);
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
  if (exchange != nullptr && !exchange->token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, exchange->token.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_NOBODY, exchange != nullptr && !exchange->wants_body ? 1L : 0L);
  const bool is_found = transfer_whole(transfer, url);
  if (exchange != nullptr && !exchange->wanted_header.empty())
    exchange->header_value = header_of_answers(curl, exchange->wanted_header);
  return is_found;
}

#else

bool download_url(const std::string& url, File& /*into*/, HttpExchange* /*exchange*/) {
  fail("cannot download {}: this build has no libcurl", url);
}

#endif

}  // namespace

bool download(const std::string& address, File& into, HttpExchange* exchange) {
  if (address.find("://") != std::string::npos) return download_url(address, into, exchange);
  if (!fs::exists(address)) return false;
  File(address, O_RDONLY).read_all([&](std::string_view bytes) { into.write(bytes); });
  return true;
}

}  // namespace tolk
