#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace leadline {

/// A failure with its own HTTP status. Plain bad input is std::invalid_argument.
struct Refusal : std::runtime_error {
  Refusal(int http_status, std::string error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(std::move(error_code)) {}

  int status;
  std::string code;
};

inline Refusal forbidden(const std::string& message) { return {403, "forbidden", message}; }
inline Refusal not_found(const std::string& message) { return {404, "not_found", message}; }
inline Refusal conflict(const std::string& message) { return {409, "conflict", message}; }
inline Refusal too_large(const std::string& message) { return {413, "too_large", message}; }
inline Refusal too_many(const std::string& message) { return {429, "too_many", message}; }

}  // namespace leadline
