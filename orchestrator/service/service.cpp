#include "orchestrator/service/service.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "orchestrator/api/address.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/secrets.hpp"
#include "orchestrator/lab/robots/robots.hpp"
#include "orchestrator/service/network.hpp"

namespace leadline {
namespace {

using Tcp = asio::ip::tcp;

constexpr std::chrono::milliseconds kTick(200);

Tcp::acceptor listen_on(asio::io_context& io, const ServiceOptions& options) {
  beast::error_code error;
  const auto address = asio::ip::make_address(options.listen == "localhost" ? "127.0.0.1" : options.listen, error);
  if (error) throw std::invalid_argument(fmt::format("--listen needs an IP address, not \"{}\".", options.listen));
  try {
    return {io, Tcp::endpoint(address, options.port)};
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error(fmt::format("Cannot listen on {} port {}: {}; choose another with --port.", options.listen,
                                         options.port, failure.code().message()));
  }
}

std::string url_of(const Tcp::endpoint& endpoint) {
  const asio::ip::address address = endpoint.address();
  if (address.is_v4())
    return fmt::format("http://{}:{}", address.is_unspecified() ? "127.0.0.1" : address.to_string(), endpoint.port());
  return fmt::format("http://[{}]:{}", address.is_unspecified() ? "::1" : address.to_string(), endpoint.port());
}

}  // namespace

struct Service::Parts {
  Parts(Lab& served, ServiceOptions given) : lab(served), options(std::move(given)) {
    asio::co_spawn(io, accept(), asio::detached);
    network_thread = std::jthread([this] { io.run(); });
    clock_thread = std::jthread([this](const std::stop_token& stop) { keep_time(stop); });
  }

  void shut_down() {
    clock_thread = {};
    robots.stop();
    lab.release_cameras();
    asio::post(io, [this] {
      network.stopping = true;
      beast::error_code ignored;
      std::ignore = acceptor.close(ignored);
      for (beast::tcp_stream* stream : network.connections) {
        if (!network.answering.contains(stream)) stream->close();
      }
    });
    network_thread.join();
  }

  asio::awaitable<void> accept() {
    while (!network.stopping) {
      beast::error_code error;
      Tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (!error) {
        asio::co_spawn(io, attend(beast::tcp_stream(std::move(socket))), asio::detached);
      } else if (!network.stopping) {  // Out of descriptors, most likely, until a connection ends.
        asio::steady_timer pause(io, kTick);
        co_await pause.async_wait(asio::use_awaitable);
      }
    }
  }

  asio::awaitable<void> attend(beast::tcp_stream stream) {
    network.connections.insert(&stream);
    ++clients;
    try {
      stream.socket().set_option(Tcp::no_delay(true));
      co_await serve_connection(network, stream);
    } catch (const boost::system::system_error& error) {
      spdlog::debug("A connection ended: {}", error.what());
    }
    network.connections.erase(&stream);
    network.answering.erase(&stream);
    --clients;
  }

  void keep_time(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any wake; !stop.stop_requested();
         wake.wait_for(lock, stop, kTick, [] { return false; })) {
      for (const std::string& study : lab.watched()) {
        lanes.post_unless_pending(study, [this, study] { robots.attend(study); });
      }
    }
  }

  Lab& lab;
  ServiceOptions options;
  asio::io_context io{1};
  Tcp::acceptor acceptor = listen_on(io, options);
  std::string url = url_of(acceptor.local_endpoint());
  Robots robots{lab};
  Lanes lanes;
  Network network{lab, options, lanes};
  std::atomic<int> clients = 0;
  std::jthread network_thread;
  std::jthread clock_thread;
};

Service::Service(Lab& lab, ServiceOptions options) : parts_(std::make_unique<Parts>(lab, std::move(options))) {}
// NOLINTNEXTLINE(bugprone-exception-escape): only out of memory, with threads that could not be left running anyway.
Service::~Service() { parts_->shut_down(); }

const std::string& Service::url() const { return parts_->url; }

bool Service::idle() { return parts_->clients == 0 && parts_->lab.scheduled().empty() && !parts_->lab.has_leases(); }

std::string owner_token(const std::filesystem::path& lab_file) {
  if (const char* given = std::getenv("LEADLINE_TOKEN"); given != nullptr && *given != '\0') return given;
  const std::filesystem::path file = beside(lab_file, ".token");
  if (!std::filesystem::exists(file)) write_file(file, new_token() + "\n", Readers::kOwner);
  std::string token = read_file(file, 1 << 20);
  token.erase(token.find_last_not_of(" \r\n") + 1);
  if (token.empty())
    throw std::invalid_argument(fmt::format("{} is empty; delete it to get a new token.", file.string()));
  return token;
}

}  // namespace leadline
