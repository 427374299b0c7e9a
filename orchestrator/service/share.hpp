#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including it.
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace leadline {

namespace asio = boost::asio;

/// What all the connections of one token hold at once. Past its share, a token's calls wait for its own earlier ones,
/// so that other tokens' need not. For the network thread alone.
class Share {
 public:
  /// Gives back what was claimed when it is destroyed.
  using Claim = std::shared_ptr<void>;

  /// The owner's connections and turns are not limited.
  Share(const asio::any_io_executor& executor, bool is_owners);

  /// Throws a 429 Refusal.
  Claim connect();

  /// Room for a body that is yet to be read.
  asio::awaitable<Claim> room_for_body(std::size_t bytes);
  /// The token's one place in this lane.
  asio::awaitable<Claim> turn_in(std::string lane);
  /// Counts a reply until its client has taken it.
  Claim hold_reply(std::size_t bytes);

 private:
  Claim count(std::size_t& total, std::size_t amount);
  Claim claim(std::function<void()> give_back);
  asio::awaitable<void> wait_for_change();

  bool is_owners_;
  asio::steady_timer changed_;
  std::size_t connections_ = 0;
  std::size_t body_bytes_ = 0;
  std::size_t reply_bytes_ = 0;
  std::set<std::string> lanes_;
};

}  // namespace leadline
