#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include <nlohmann/json.hpp>

#include "orchestrator/common/json.hpp"

namespace leadline {

enum class Role { kOwner, kLabeler, kRobot };

struct Caller {
  std::string name = "owner";
  Role role = Role::kOwner;
};

/// One operation on a lab, however it arrived. docs/http.md lists them.
struct Call {
  std::string method;        ///< GET or POST.
  std::string path;          ///< Below /v1/, such as studies/cam-07/ask.
  Json arguments;            ///< The JSON body, or the query's parameters.
  std::string table;         ///< The body of a call that takes a table,
  std::string content_type;  ///< and its type.
  Caller caller;
};

/// JSON, or else a file.
struct Reply {
  Json json;
  std::string file;
  std::string content_type;  ///< Empty for JSON.
};

/// A failure with its own HTTP status. Plain bad input is std::invalid_argument.
struct Refusal : std::runtime_error {
  Refusal(int http_status, std::string error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(std::move(error_code)) {}

  /// How any exception is told to a user.
  static Refusal from(const std::exception& error);

  int status;
  std::string code;
};

/// Something that carries out calls: a lab in this process, or a service.
class Operations {
 public:
  virtual ~Operations() = default;

  virtual Reply call(const Call& call) = 0;

  Json get(std::string path, Json arguments = {}) { return call({"GET", std::move(path), std::move(arguments)}).json; }
  Json post(std::string path, Json arguments = {}) {
    return call({"POST", std::move(path), std::move(arguments)}).json;
  }
};

}  // namespace leadline
