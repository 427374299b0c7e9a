#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "db/lab_file.hpp"
#include "orchestrator/api/time.hpp"
#include "orchestrator/api/operations.hpp"

namespace leadline {

std::string_view name_of(Role role);

/// The named tokens of labelers and robots. The lab file holds only their digests.
class Tokens {
 public:
  explicit Tokens(db::LabFile& file);

  /// Never waits for the lab file, so the network thread may call it.
  std::optional<Caller> holder_of(const std::string& token_digest) const;

  Json list();
  Json issue(const Json& arguments, Time now);
  Json revoke(const Json& arguments, Time now);

 private:
  void reload();
  bool exists(const std::string& name);

  db::LabFile& file_;
  std::mutex changing_;
  mutable std::mutex reading_;
  std::map<std::string, Caller> by_digest_;
};

}  // namespace leadline
