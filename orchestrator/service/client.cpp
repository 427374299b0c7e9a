#include "orchestrator/service/client.hpp"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>
#include <fmt/core.h>
#include <poll.h>

namespace leadline {

namespace http = boost::beast::http;

struct Client::Link {
  explicit Link(const std::string& url) {
    const auto parts = boost::urls::parse_uri(url);
    if (!parts) throw std::invalid_argument(fmt::format("{} is not the URL of a service.", url));
    host = parts->encoded_host_and_port();
    boost::system::error_code error;
    if (socket.connect({boost::asio::ip::make_address(parts->host_address()), parts->port_number()}, error)) {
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

std::any Client::perform(Call call) {
  const api::Route& route = api::route_of(call);
  const api::HttpCall spelt = api::to_http(std::move(call));
  std::unique_ptr<Link> link = std::move(link_);
  if (!link || link->closed()) link = std::make_unique<Link>(address_.url);

  http::request<http::span_body<const char>> request(http::string_to_verb(spelt.method), spelt.target, 11);
  request.set(http::field::host, link->host);
  request.set(http::field::authorization, "Bearer " + address_.token);
  request.set(http::field::content_type, spelt.content_type);
  request.body() = spelt.body;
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

  if (response.result() != http::status::ok)
    throw api::read_refusal(static_cast<int>(response.result_int()), response.body());
  return api::read_reply(route, {std::move(response.body()), std::string(response[http::field::content_type])});
}

}  // namespace leadline
