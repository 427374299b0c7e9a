#include <deque>
#include <memory>

#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "orchestrator/api/http.hpp"
#include "orchestrator/service/network.hpp"

namespace leadline {
namespace {

using WebSocket = beast::websocket::stream<beast::tcp_stream&, false>;

constexpr std::size_t kMaxEventsBehind = 4096;

/// Outlives the stream while events posted to it are still on their way.
struct Outbox {
  explicit Outbox(beast::tcp_stream& to) : stream(&to), arrival(to.get_executor()) {}

  void push(std::string event) {
    if (stream == nullptr) return;
    if (missed_one || events.size() >= kMaxEventsBehind) return stream->close();
    try {
      events.push_back(std::move(event));
    } catch (const std::bad_alloc&) {
      stream->close();
    }
    arrival.cancel();
  }

  void close() {
    stream = nullptr;
    arrival.cancel();
  }

  beast::tcp_stream* stream;
  asio::steady_timer arrival;
  std::deque<std::string> events;
  std::atomic<bool> missed_one = false;
};

/// Reading is what answers pings and notices a close.
asio::awaitable<void> ignore_input(WebSocket& socket, Outbox& outbox) {
  beast::flat_buffer ignored;
  for (beast::error_code error; !error; ignored.clear()) {
    co_await socket.async_read(ignored, asio::redirect_error(asio::use_awaitable, error));
  }
  beast::get_lowest_layer(socket).close();
  outbox.close();
}

asio::awaitable<void> send_events(WebSocket& socket, Outbox& outbox, const AdmissionControl& admission,
                                  std::string authorization) {
  for (beast::error_code error; outbox.stream != nullptr;) {
    if (outbox.events.empty()) {
      outbox.arrival.expires_at(asio::steady_timer::time_point::max());
      co_await outbox.arrival.async_wait(asio::redirect_error(asio::use_awaitable, error));
      continue;
    }
    if (!admission.identify(authorization)) break;
    co_await socket.async_write(asio::buffer(outbox.events.front()), asio::redirect_error(asio::use_awaitable, error));
    if (error) break;
    outbox.events.pop_front();
  }
  beast::get_lowest_layer(socket).close();
}

}  // namespace

asio::awaitable<void> stream_events(Network& network, beast::tcp_stream& stream, HttpRequest upgrade,
                                    api::Caller caller) {
  using asio::experimental::awaitable_operators::operator&&;
  // Listening starts before the handshake ends, so a client misses nothing that happens once it is connected.
  const auto outbox = std::make_shared<Outbox>(stream);
  const Finally closer([&] { outbox->close(); });
  const auto relay = [outbox, home = stream.get_executor()](const api::Event& event) {
    try {
      asio::post(home, [outbox, text = api::write_event(event)]() mutable { outbox->push(std::move(text)); });
    } catch (const std::bad_alloc&) {
      outbox->missed_one = true;  // The change is stored, so its caller must not be told of a failure.
    }
  };
  const Lab::Subscription subscription = network.lab.listen(std::move(caller), relay);

  stream.expires_never();
  WebSocket socket(stream);
  const beast::websocket::stream_base::timeout timeouts{std::chrono::seconds(30), std::chrono::minutes(2), true};
  socket.set_option(timeouts);
  socket.read_message_max(4096);
  co_await socket.async_accept(upgrade, asio::use_awaitable);

  ++network.listeners;
  const Finally counted([&] { --network.listeners; });
  const std::string authorization(upgrade[http::field::authorization]);
  co_await (ignore_input(socket, *outbox) && send_events(socket, *outbox, network.admission, authorization));
}

}  // namespace leadline
