#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>

namespace tolk {

struct HttpOptions {
  std::string host = "127.0.0.1";
  int port = 5000;  // 0: any that is free
  size_t max_body_bytes = 1 << 20;
  int timeout_seconds = 30;  // for a request to arrive, and for the last answers at a shutdown
};

// Becomes a reply with this status. An InputError gets 400, and any other exception 500.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

// Answers in JSON, and with {"error": "..."} if something is wrong.
class HttpServer {
 public:
  // Throws once nobody will get the answer. Long work calls it now and then.
  using CheckWanted = std::function<void()>;
  // The request's fields, from a JSON object, a form or the query. One given twice is a list.
  using Handler =
      std::function<nlohmann::ordered_json(const nlohmann::json& fields, const CheckWanted&)>;

  // Takes the port, or refuses.
  explicit HttpServer(HttpOptions options);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  void get(const std::string& path, const Handler& handler);
  void post(const std::string& path, const Handler& handler);
  void page(const std::string& path, const std::string& html);

  // Until SIGINT or SIGTERM, and then until the requests that it has taken are answered, or the
  // timeout has passed.
  void run();

 private:
  class Listener;

  HttpOptions options_;
  std::unique_ptr<Listener> server_;
};

// Empty if the field is absent or null. Refuses any other value but a string.
std::string text_field(const nlohmann::json& fields, const std::string& name);

}  // namespace tolk
