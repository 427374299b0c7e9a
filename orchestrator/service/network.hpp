#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including it.
#include <atomic>
#include <set>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "orchestrator/service/admission.hpp"
#include "orchestrator/service/lanes.hpp"

namespace leadline {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

using HttpRequest = http::request<http::string_body>;

/// What all connections share. Only the network thread touches the fields below `listeners`.
struct Network {
  Lab& lab;
  const ServiceOptions& options;
  Lanes& lanes;
  std::atomic<std::int64_t> listeners = 0;

  Admission admission{options, lab.tokens()};
  std::set<beast::tcp_stream*> connections;
  std::set<beast::tcp_stream*> answering;  ///< Those with a call under way, which a shutdown waits for.
  bool stopping = false;
};

/// Answers calls until the client leaves, falls silent or turns to the event stream.
asio::awaitable<void> serve_connection(Network& network, beast::tcp_stream& stream);

/// Accepts an admitted WebSocket upgrade, and sends events until the client leaves or falls too far behind.
asio::awaitable<void> stream_events(Network& network, beast::tcp_stream& stream, HttpRequest upgrade,
                                    api::Caller caller);

}  // namespace leadline
