#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tolk {

struct HttpOptions {
  std::string host = "127.0.0.1";
  int port = 5000;  // 0: any that is free
  size_t max_body_bytes = 1 << 20;
  int timeout_seconds = 30;  // for a request to arrive, and for the last answers at a shutdown
  std::vector<std::string> cors_origins{};  // whose pages may call the server; * is any
};

// Becomes a reply with this status. An InputError gets 400, and any other exception 500.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

struct HttpFile {
  std::string name;
  std::string contents;
};

struct HttpRequest {
  // From a JSON object, a form or the query. One given twice is a list.
  const nlohmann::json& fields;
  std::optional<HttpFile> file;  // a multipart form's "file"
  std::string origin;            // of the server, as the client knows it
  // Throws once nobody will get the answer. Long work calls it now and then.
  std::function<void()> check_wanted;
};

// Answers in JSON, and with {"error": "..."} if something is wrong.
class HttpServer {
 public:
  using Handler = std::function<nlohmann::ordered_json(const HttpRequest&)>;

  // Takes the port, or refuses.
  explicit HttpServer(HttpOptions options);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  void get(const std::string& path, const Handler& handler);
  void post(const std::string& path, const Handler& handler);
  void page(const std::string& path, const std::string& html);
  // GET FOLDER/NAME, as an attachment.
  void download(const std::string& folder,
                const std::function<std::optional<HttpFile>(const std::string&)>& find);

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
