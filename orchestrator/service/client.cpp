#include "orchestrator/service/client.hpp"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>
#include <poll.h>

#include "orchestrator/service/wire.hpp"

namespace leadline {

namespace http = boost::beast::http;

struct Client::Link {
  explicit Link(const std::string& url) : host(url.substr(url.find("//") + 2)) {
    std::string address = host.substr(0, host.rfind(':'));
    std::erase_if(address, [](char c) { return c == '[' || c == ']'; });
    const auto port = static_cast<std::uint16_t>(std::stoi(host.substr(host.rfind(':') + 1)));
    boost::system::error_code error;
    if (socket.connect({boost::asio::ip::make_address(address), port}, error)) {
      throw NoService(fmt::format("No service answers at {}: {}.", url, error.message()));
    }
    socket.set_option(boost::asio::ip::tcp::no_delay(true));
    buffer.reserve(1 << 16);
  }

  /// Between calls there is nothing to read, unless the service has hung up.
  bool closed() {
    pollfd input{socket.native_handle(), POLLIN, 0};
    return poll(&input, 1, 0) > 0;
  }

  std::string host;
  boost::asio::io_context io;
  boost::asio::ip::tcp::socket socket{io};
  boost::beast::flat_buffer buffer;
};

Client::Client(Address address) : address_(std::move(address)) {}
Client::~Client() = default;

Reply Client::call(const Call& call) {
  std::unique_ptr<Link> link = std::move(link_);
  if (!link || link->closed()) link = std::make_unique<Link>(address_.url);

  const bool json_body = call.method == "POST" && call.content_type.empty();
  const std::string json = json_body ? json_text(call.arguments) : "";
  http::request<http::span_body<const char>> request(
      http::string_to_verb(call.method), format_target({call.path, json_body ? Json() : call.arguments}), 11);
  request.set(http::field::host, link->host);
  request.set(http::field::authorization, "Bearer " + address_.token);
  request.set(http::field::content_type, call.content_type.empty() ? "application/json" : call.content_type);
  request.body() = json_body ? json : call.table;
  request.prepare_payload();

  http::response_parser<http::string_body> parser;
  parser.body_limit(UINT64_MAX);
  boost::system::error_code error;
  http::write(link->socket, request, error);
  if (!error) http::read(link->socket, link->buffer, parser, error);
  if (error) {
    throw std::runtime_error(fmt::format(
        "The service went away in mid-call ({}); see `leadline status` for what it stored.", error.message()));
  }
  http::response<http::string_body> response = parser.release();
  if (response.keep_alive()) link_ = std::move(link);

  if (response.result() != http::status::ok) {
    const Json failure = Json::parse(response.body()).at("error");
    throw Refusal(static_cast<int>(response.result_int()), failure.at("code"), failure.at("message"));
  }
  const std::string type(response[http::field::content_type]);
  if (type == "application/json") return {Json::parse(response.body())};
  return {.file = std::move(response.body()), .content_type = type};
}

}  // namespace leadline
