#include "orchestrator/service/share.hpp"

#include <boost/asio/redirect_error.hpp>
#include <fmt/core.h>

#include "orchestrator/api/limits.hpp"
#include "orchestrator/api/refusal.hpp"

namespace leadline {
namespace {

constexpr std::size_t kMaxConnectionsOfToken = 128;
constexpr std::size_t kMaxLanesOfToken = 4;
/// Of bodies, and again of replies.
constexpr std::size_t kMaxBytesOfToken = 2 * kMaxJsonBytes;
/// A body up to this size never waits, so that an answer gets past its own token's uploads.
constexpr std::size_t kSmallBodyBytes = std::size_t{64} << 10;

}  // namespace

Share::Share(const asio::any_io_executor& executor, bool is_owners)
    : is_owners_(is_owners), changed_(executor, asio::steady_timer::time_point::max()) {}

Share::Claim Share::connect() {
  if (!is_owners_ && connections_ >= kMaxConnectionsOfToken) {
    throw too_many(
        fmt::format("A token may have {} connections; close some, or use one for many calls.", kMaxConnectionsOfToken));
  }
  return count(connections_, 1);
}

asio::awaitable<Share::Claim> Share::room_for_body(std::size_t bytes) {
  if (bytes <= kSmallBodyBytes) co_return nullptr;
  while (body_bytes_ > 0 && body_bytes_ + bytes > kMaxBytesOfToken) co_await wait_for_change();
  co_return count(body_bytes_, bytes);
}

asio::awaitable<Share::Claim> Share::turn_in(std::string lane) {
  if (is_owners_) co_return nullptr;
  while (lanes_.contains(lane) || lanes_.size() >= kMaxLanesOfToken || reply_bytes_ > kMaxBytesOfToken) {
    co_await wait_for_change();
  }
  const auto place = lanes_.insert(std::move(lane)).first;
  co_return claim([this, place] { lanes_.erase(place); });
}

Share::Claim Share::hold_reply(std::size_t bytes) { return count(reply_bytes_, bytes); }

Share::Claim Share::count(std::size_t& total, std::size_t amount) {
  total += amount;
  return claim([&total, amount] { total -= amount; });
}

Share::Claim Share::claim(std::function<void()> give_back) {
  return {this, [this, give_back = std::move(give_back)](void*) {
            give_back();
            changed_.cancel();
          }};
}

asio::awaitable<void> Share::wait_for_change() {
  boost::system::error_code cancelled;
  co_await changed_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
}

}  // namespace leadline
