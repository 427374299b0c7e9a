#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"
#include "orchestrator/api/refusal.hpp"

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
  std::string content_type;  ///< and its type, which a client must give.
  Caller caller;
};

/// Marks JSON that a client should save as it is, rather than read.
inline constexpr const char* kJsonFile = "application/json; charset=utf-8";

/// JSON, or else a file.
struct Reply {
  Json json;
  std::string file;
  std::string content_type;  ///< Empty for JSON.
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
