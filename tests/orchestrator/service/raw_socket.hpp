#pragma once

#include <array>
#include <stdexcept>
#include <string>

#include <arpa/inet.h>
#include <boost/url/url_view.hpp>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "orchestrator/api/address.hpp"

namespace leadline::test {

/// A connection to a test's own service on loopback, for what a well-behaved client would never send.
class RawSocket {
 public:
  explicit RawSocket(const Address& address, int receive_buffer = 1 << 16) : token_(address.token) {
    const timeval patience{60, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &receive_buffer, sizeof receive_buffer);
    const sockaddr_in peer{AF_INET, htons(boost::urls::url_view(address.url).port_number()), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) != 0)
      throw std::runtime_error("connect");
  }
  ~RawSocket() { close(socket_); }
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;

  void send(std::string_view bytes) const { ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  /// Sends a header with the token. `line` is such as "GET /v1/studies", and each of `fields` ends in CRLF.
  void send_header(std::string_view line, std::string_view fields = "", std::string_view host = "localhost") const {
    send(fmt::format("{} HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\n{}\r\n", line, host, token_, fields));
  }

  void post(std::string_view path, std::string_view body) const {
    send_header(fmt::format("POST /v1/{}", path), fmt::format("Content-Length: {}\r\n", body.size()));
    send(body);
  }

  bool has_input(int within_ms = 0) const {
    pollfd input{socket_, POLLIN, 0};
    return poll(&input, 1, within_ms) > 0;
  }

  /// All that has come, once it holds `text` or the connection has ended.
  const std::string& read_until(std::string_view text) {
    std::array<char, 4096> block{};
    while (received_.find(text) == std::string::npos) {
      const ssize_t count = recv(socket_, block.data(), block.size(), 0);
      if (count <= 0) break;
      received_.append(block.data(), count);
    }
    return received_;
  }

  /// Of a response that gives its length.
  std::string body() {
    const std::size_t start = read_until("\r\n\r\n").find("\r\n\r\n") + 4;
    const std::size_t length = std::stoul(received_.substr(received_.find("Content-Length: ") + 16, 20));
    const std::size_t known = received_.size();
    received_.resize(start + length);
    if (known < received_.size()) recv(socket_, &received_[known], received_.size() - known, MSG_WAITALL);
    return received_.substr(start);
  }

  int status() { return std::stoi(read_until("\r\n\r\n").substr(9, 3)); }

  int open_events() {
    send_header("GET /v1/events",
                "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n");
    return status();
  }

 private:
  std::string token_;
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string received_;
};

}  // namespace leadline::test
