#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <spdlog/spdlog.h>

#include "orchestrator/api/http.hpp"
#include "orchestrator/lab/errors.hpp"
#include "orchestrator/service/network.hpp"

namespace leadline {
namespace {

using namespace std::chrono_literals;
using asio::use_awaitable;
using HttpResponse = http::response<http::string_body>;

constexpr std::size_t kMaxConnections = 512;
constexpr auto kMaxSilence = 30s;
constexpr auto kMaxIdle = 10min;
constexpr std::size_t kReadBytes = 1 << 16;

HttpResponse response_of(api::File reply, int status = 200) {
  HttpResponse response(static_cast<http::status>(status), 11);
  response.set(http::field::content_type, reply.content_type);
  response.set("X-Content-Type-Options", "nosniff");
  if (status == 401) response.set(http::field::www_authenticate, "Bearer");
  response.body() = std::move(reply.bytes);
  response.prepare_payload();
  return response;
}

HttpResponse response_of(const std::exception& error) {
  const Refusal refusal = refusal_of(error);
  if (refusal.status >= 500) spdlog::error("{}", refusal.what());
  return response_of({api::write_refusal(refusal), api::kJsonType}, refusal.status);
}

Refusal body_too_large(std::size_t limit) {
  return {413, "too_large", fmt::format("This call's body may be at most {} MB.", limit >> 20)};
}

class Connection {
 public:
  Connection(Network& network, beast::tcp_stream& stream) : network_(network), stream_(stream) {}

  asio::awaitable<void> run() {
    // A client must show its token soon. Once it has, it may rest between calls.
    for (std::chrono::seconds patience = kMaxSilence; !network_.stopping; patience = kMaxIdle) {
      parser_.emplace();
      parser_->body_limit(UINT64_MAX);
      std::optional<HttpResponse> response;
      try {
        stream_.expires_after(patience);
        co_await read_header();
        response = co_await answer();
        if (!response) co_return;
      } catch (const boost::system::system_error&) {
        throw;
      } catch (const std::exception& error) {
        response = response_of(error);
      }
      const bool stays =
          parser_->is_done() && parser_->keep_alive() && response->result_int() != 401 && response->result_int() != 503;
      response->keep_alive(stays);
      co_await send(*response);
      network_.answering.erase(&stream_);
      if (!stays) break;
    }
    if (!network_.stopping) co_await part();
  }

 private:
  asio::awaitable<void> read_header() {
    beast::error_code error;
    co_await http::async_read_header(stream_, buffer_, *parser_, asio::redirect_error(use_awaitable, error));
    check_read(error, 0);
  }

  asio::awaitable<void> read_body(std::size_t limit) {
    if (parser_->content_length().value_or(0) > limit) throw body_too_large(limit);
    if (parser_->is_done()) co_return;
    parser_->body_limit(limit);
    if (beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
      HttpResponse proceed(http::status::continue_, 11);
      co_await send(proceed);
    }
    buffer_.reserve(kReadBytes);
    while (!parser_->is_done()) {
      beast::error_code error;
      stream_.expires_after(kMaxSilence);
      co_await http::async_read_some(stream_, buffer_, *parser_, asio::redirect_error(use_awaitable, error));
      check_read(error, limit);
    }
  }

  static void check_read(beast::error_code error, std::size_t limit) {
    if (!error) return;
    if (error == http::error::body_limit) throw body_too_large(limit);
    const bool left = error == http::error::end_of_stream || error == http::error::partial_message;
    if (left || error.category() != make_error_code(http::error::body_limit).category()) {
      throw boost::system::system_error(error);
    }
    throw std::invalid_argument(fmt::format("The request is not sound HTTP: {}.", error.message()));
  }

  /// Nothing once the connection has been an event stream.
  asio::awaitable<std::optional<HttpResponse>> answer() {
    if (network_.connections.size() > kMaxConnections) {
      throw Refusal(503, "busy", fmt::format("The service has its limit of {} connections.", kMaxConnections));
    }
    HttpRequest& request = parser_->get();
    const api::Caller caller = admit(request);
    const api::Target target = api::parse_target(request.target());
    if (request.method() == http::verb::get && target.path == "events") {
      if (!beast::websocket::is_upgrade(request)) throw std::invalid_argument("Open `events` as a WebSocket.");
      co_await stream_events(network_, stream_, parser_->release(), caller);
      co_return std::nullopt;
    }
    const api::Route& route = api::find_route(request.method_string(), target);
    api::check_access(route, caller);
    co_await read_body(api::max_body_bytes(route));
    const bool own_lane = target.study.empty() || waits_for_camera(route.arguments);
    const std::string lane = own_lane ? fmt::format("{}/{}", route.id, target.study) : target.study;
    std::function<api::File()> work = [&] {
      std::any reply = network_.lab.perform(api::read_call(route, target, std::move(request.body()), caller));
      if (auto* const service = std::any_cast<api::ServiceInfo>(&reply)) {
        service->listeners = network_.listeners;
        service->exits_when_idle = network_.options.exits_when_idle;
      }
      return api::write_reply(route, std::move(reply));
    };
    co_return co_await in_lane(lane, std::move(work));
  }

  api::Caller admit(const HttpRequest& request) {
    return network_.admission.admit({std::string(request[http::field::host]), std::string(request[http::field::origin]),
                                     std::string(request[http::field::authorization]),
                                     stream_.socket().local_endpoint().address().to_string()});
  }

  /// Parsing, working and writing JSON all happen off the network thread.
  asio::awaitable<HttpResponse> in_lane(std::string lane, std::function<api::File()> work) {
    network_.answering.insert(&stream_);
    HttpResponse response;
    const auto start = [&]<class Handler>(Handler resume) {
      auto home = asio::prefer(stream_.get_executor(), asio::execution::outstanding_work.tracked);
      network_.lanes.post(lane, [&, home, resume = std::make_shared<Handler>(std::move(resume))] {
        try {
          response = response_of(work());
        } catch (const std::exception& error) {
          response = response_of(error);
        }
        asio::post(home, std::move(*resume));
      });
    };
    co_await asio::async_initiate<decltype(use_awaitable), void()>(start, use_awaitable);
    co_return response;
  }

  asio::awaitable<void> send(HttpResponse& response) {
    http::response_serializer<http::string_body> serializer(response);
    while (!serializer.is_done()) {
      stream_.expires_after(network_.stopping ? 1s : kMaxSilence);
      co_await http::async_write_some(stream_, serializer, use_awaitable);
    }
  }

  /// Closing with unread input resets the connection, and the client would lose the reply. Throws when it has left.
  asio::awaitable<void> part() {
    stream_.socket().shutdown(asio::socket_base::shutdown_send);
    stream_.expires_after(5s);
    buffer_.clear();
    while (true) co_await stream_.async_read_some(buffer_.prepare(kReadBytes), use_awaitable);
  }

  Network& network_;
  beast::tcp_stream& stream_;
  beast::flat_buffer buffer_{4 * kReadBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
};

}  // namespace

asio::awaitable<void> serve_connection(Network& network, beast::tcp_stream& stream) {
  Connection connection(network, stream);
  co_await connection.run();
}

}  // namespace leadline
