#include "server/http.h"

// cpp-httplib's own are a backlog of 5, and forms of 8 KB. Ours are bounded as any body is.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_FORM_URL_ENCODED_PAYLOAD_MAX_LENGTH (size_t{1} << 40)
#include <httplib.h>
#include <sys/resource.h>

#include <future>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "server/connections.h"
#include "text/unicode.h"

namespace tolk {
namespace {

void reply(httplib::Response& response, int status, const nlohmann::ordered_json& body) {
  response.status = status;
  response.set_content(
      body.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n',
      "application/json");
  if (status == httplib::ServiceUnavailable_503) response.set_header("Retry-After", "1");
}

nlohmann::json fields_of_request(const httplib::Request& request) {
  auto fields = nlohmann::json::object();
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!is_valid_utf8(value)) refuse("{} is not valid UTF-8", name);
    nlohmann::json& field = fields[name];
    if (field.is_string()) field = nlohmann::json::array({field});
    if (field.is_array()) return field.push_back(value);
    field = value;
  };
  // `curl -d` calls JSON a form.
  const bool is_json =
      request.body.starts_with('{') ||
      fold_case(request.get_header_value("Content-Type")).starts_with("application/json");
  if (!is_json || request.body.empty()) {
    // Not request.params, which drops a pair that repeats another.
    const size_t query = std::min(request.target.find('?'), request.target.size());
    const std::string form =
        request.target.substr(std::min(query + 1, request.target.size())) + '&' + request.body;
    for (const auto part : form | std::views::split('&')) {
      const std::string pair(part.begin(), part.end());
      const size_t equals = pair.find('=');
      if (equals == std::string::npos) continue;
      add(httplib::decode_query_component(pair.substr(0, equals)),
          httplib::decode_query_component(pair.substr(equals + 1)));
    }
    for (const auto& [name, field] : request.form.fields) add(name, field.content);
    return fields;
  }
  try {
    int objects = 0;
    fields =
        nlohmann::json::parse(request.body, [&objects](int depth, auto event, auto& /*value*/) {
          // The parser goes over an object's siblings again at its end, so many would take for
          // ever.
          if (event == nlohmann::json::parse_event_t::object_start && ++objects > 100)
            refuse("the JSON has too many objects");
          if (depth > 8) refuse("the JSON is nested too deeply");
          return true;
        });
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse("the body is not valid JSON:{}", message.substr(message.find(']') + 1, 200));
  }
  if (!fields.is_object()) refuse("the body must be a JSON object");
  return fields;
}

std::optional<HttpFile> file_of(const httplib::Request& request) {
  if (!request.form.has_file("file")) return std::nullopt;
  httplib::FormData part = request.form.get_file("file");
  return HttpFile{normalize(part.filename), std::move(part.content)};
}

std::string origin_of(const httplib::Request& request) {
  const bool is_behind_tls = request.get_header_value("X-Forwarded-Proto") == "https";
  return (is_behind_tls ? "https://" : "http://") + request.get_header_value("Host");
}

void allow_origins(httplib::Server& server, const std::vector<std::string>& origins) {
  server.set_post_routing_handler(
      [origins](const httplib::Request& request, httplib::Response& response) {
        const bool allows_any = std::ranges::count(origins, "*") > 0;
        const std::string origin = request.get_header_value("Origin");
        if (!allows_any) response.set_header("Vary", "Origin");
        if (!allows_any && std::ranges::count(origins, origin) == 0) return;
        response.set_header("Access-Control-Allow-Origin", allows_any ? "*" : origin);
        response.set_header("Access-Control-Expose-Headers", "Content-Disposition, Retry-After");
      });
  // A browser asks before it posts JSON.
  server.Options(".*", [](const httplib::Request& /*request*/, httplib::Response& response) {
    response.status = httplib::NoContent_204;
    response.set_header("Access-Control-Allow-Methods", "GET, POST");
    response.set_header("Access-Control-Allow-Headers", "Authorization, Content-Type");
    response.set_header("Access-Control-Max-Age", "86400");
  });
}

httplib::Server::Handler answer_with(const HttpServer::Handler& handler,
                                     const std::atomic<bool>& is_out_of_time) {
  return [handler, &is_out_of_time](const httplib::Request& request, httplib::Response& response) {
    const auto check_wanted = [&] {
      if (is_out_of_time)
        throw HttpError(httplib::ServiceUnavailable_503, "the server is shutting down");
      if (request.is_connection_closed())
        throw HttpError(httplib::BadRequest_400, "the client has closed the connection");
    };
    Connections::Open::of_this_thread().work();
    try {
      reply(response, httplib::OK_200,
            handler(
                {fields_of_request(request), file_of(request), origin_of(request), check_wanted}));
    } catch (const HttpError& error) {
      reply(response, error.status, {{"error", error.what()}});
    } catch (const InputError& error) {
      reply(response, httplib::BadRequest_400, {{"error", error.what()}});
    } catch (const std::exception& error) {
      const std::string_view message = error.what();
      log::warn("{}: {}", request.path, message);
      reply(response, httplib::InternalServerError_500,
            {{"error", message.substr(0, message.find('\n'))}});
    }
    Connections::Open::of_this_thread().wait();
  };
}

// Connections beyond these wait for a thread, and those beyond four times as many are closed.
constexpr size_t kConnectionThreads = 256;

struct CountingPool final : httplib::TaskQueue {
  explicit CountingPool(std::atomic<size_t>& count) : accepted(count) {}

  bool enqueue(std::function<void()> serve) override {
    ++accepted;
    const bool is_taken = pool.enqueue([this, serve = std::move(serve)] {
      serve();
      --accepted;
    });
    if (!is_taken) --accepted;
    return is_taken;
  }
  void shutdown() override { pool.shutdown(); }

  std::atomic<size_t>& accepted;
  httplib::ThreadPool pool{kConnectionThreads, kConnectionThreads, 4 * kConnectionThreads};
};

}  // namespace

// cpp-httplib bounds each read, but not a whole request, which may come a byte at a time.
class HttpServer::Listener final : public httplib::Server {
 public:
  Listener() {
    new_task_queue = [this] { return new CountingPool(accepted_); };
  }

  void shut_stalled(double seconds) {
    constexpr double kSecondsIfOthersWait = 0.25;
    connections_.shut_waiting(seconds);
    if (const size_t count = accepted_; count > kConnectionThreads) {
      connections_.shut_waiting(kSecondsIfOthersWait, count - kConnectionThreads);
    }
  }

  std::atomic<bool> is_out_of_time = false;

 private:
  bool process_and_close_socket(socket_t socket) override {
    {
      Connections::Open open(connections_, socket);
      const auto serve_one = [&](httplib::Stream& stream, bool is_last, bool& is_closed) {
        open.wait();
        const bool goes_on = process_request(stream, "", 0, "", 0, is_last, is_closed, nullptr);
        open.wait();
        return goes_on;
      };
      httplib::detail::process_server_socket(
          svr_sock_, socket, keep_alive_max_count_, keep_alive_timeout_sec_, read_timeout_sec_,
          read_timeout_usec_, write_timeout_sec_, write_timeout_usec_, serve_one);
    }
    httplib::detail::shutdown_socket(socket);
    return httplib::detail::close_socket(socket) == 0;
  }

  Connections connections_;
  std::atomic<size_t> accepted_ = 0;
};

HttpServer::HttpServer(HttpOptions options)
    : options_(std::move(options)), server_(std::make_unique<Listener>()) {
  // The usual limit of 1,024 descriptors is below the connections that may wait.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur =
        std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8 * kConnectionThreads));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  server_->set_tcp_nodelay(true);
  server_->set_payload_max_length(options_.max_body_bytes);
  // Not SO_REUSEPORT, under which a second server would silently get half of the requests.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server_->set_error_handler([this](const httplib::Request& request, httplib::Response& response) {
    if (!response.body.empty()) return;
    std::string message = httplib::status_message(response.status);
    if (response.status == httplib::NotFound_404)
      message = fmt::format("there is no {} {}", request.method, request.path);
    if (response.status == httplib::PayloadTooLarge_413)
      message = fmt::format("a body may have {} bytes", options_.max_body_bytes);
    reply(response, response.status, {{"error", message}});
  });
  if (!options_.cors_origins.empty()) allow_origins(*server_, options_.cors_origins);
  const int asked = options_.port;
  if (asked == 0) options_.port = server_->bind_to_any_port(options_.host);
  if (options_.port < 0 || (asked != 0 && !server_->bind_to_port(options_.host, asked))) {
    refuse("cannot listen on {}:{}; the port may be in use, so try another --port", options_.host,
           asked);
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::get(const std::string& path, const Handler& handler) {
  server_->Get(path, answer_with(handler, server_->is_out_of_time));
}

void HttpServer::post(const std::string& path, const Handler& handler) {
  server_->Post(path, answer_with(handler, server_->is_out_of_time));
}

void HttpServer::page(const std::string& path, const std::string& html) {
  server_->Get(path, [html](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(html, "text/html; charset=utf-8");
  });
}

void HttpServer::download(const std::string& folder,
                          const std::function<std::optional<HttpFile>(const std::string&)>& find) {
  server_->Get(folder + "/:name",
               [find](const httplib::Request& request, httplib::Response& response) {
                 std::optional<HttpFile> file = find(request.path_params.at("name"));
                 if (!file)
                   return reply(response, httplib::NotFound_404,
                                {{"error", "there is no such file, or it is no longer kept"}});
                 response.set_header("Content-Disposition",
                                     fmt::format("attachment; filename=\"{}\"", file->name));
                 response.set_content(std::move(file->contents), "application/octet-stream");
               });
}

void HttpServer::run() {
  const InterruptGuard guard;
  const auto listener = std::async(std::launch::async, [this] { server_->listen_after_bind(); });
  const auto is_listening = [&] {
    return listener.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;
  };
  server_->wait_until_ready();
  const bool is_ipv6 = options_.host.find(':') != std::string::npos;
  log::info("Listening on http://{}:{}", is_ipv6 ? "[" + options_.host + "]" : options_.host,
            options_.port);
  while (!InterruptGuard::interrupted() && is_listening())
    server_->shut_stalled(options_.timeout_seconds);
  server_->stop();
  constexpr double kSecondsAtShutdown = 1;
  for (const Stopwatch stopping; is_listening();) {
    server_->shut_stalled(kSecondsAtShutdown);
    server_->is_out_of_time = stopping.seconds() > options_.timeout_seconds;
  }
  if (!InterruptGuard::interrupted()) fail("the server can no longer accept connections");
}

std::string text_field(const nlohmann::json& fields, const std::string& name) {
  const auto field = fields.find(name);
  if (field == fields.end() || field->is_null()) return "";
  if (!field->is_string()) refuse("{} must be one string", name);
  return *field;
}

}  // namespace tolk
