#pragma once

#include <atomic>
#include <list>
#include <map>

#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "orchestrator/service/admission.hpp"
#include "orchestrator/service/lanes.hpp"
#include "orchestrator/service/share.hpp"

namespace leadline {

namespace beast = boost::beast;
namespace http = beast::http;

using HttpRequest = http::request<http::string_body>;

inline constexpr std::size_t kMaxConnections = 512;

/// Runs `action` on leaving its scope, even where a coroutine is destroyed half way.
template <class Action>
class Finally {
 public:
  explicit Finally(Action action) : action_(std::move(action)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): an action gives back what was taken, which throws only out of memory.
  ~Finally() { action_(); }
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;

 private:
  Action action_;
};

/// One client's connection.
struct Peer {
  beast::tcp_stream stream;
  Share::Claim place;      ///< Empty until it has shown a token.
  bool answering = false;  ///< A call is under way, which a shutdown waits for.
};

/// What all connections share. Only the network thread touches the fields below `listeners`.
struct Network {
  Lab& lab;
  const ServiceOptions& options;
  Lanes& lanes;
  std::atomic<std::int64_t> listeners = 0;

  AdmissionControl admission{options, lab.tokens()};
  std::map<std::string, Share> shares;  ///< By the token's holder. The owner's is nameless.
  std::list<Peer> peers;                ///< Oldest first.
  bool stopping = false;
};

/// Answers calls until the client leaves, falls silent or turns to the event stream.
asio::awaitable<void> serve_connection(Network& network, Peer& peer);

/// Accepts an admitted WebSocket upgrade, and sends events until the client leaves or falls too far behind.
asio::awaitable<void> stream_events(Network& network, beast::tcp_stream& stream, HttpRequest upgrade,
                                    api::Caller caller);

}  // namespace leadline
