#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "db/lab_file.hpp"
#include "orchestrator/api/calls.hpp"

namespace leadline {

/// The named tokens of labelers and robots. The lab file holds only their digests.
class Tokens {
 public:
  explicit Tokens(db::LabFile& file);

  /// Never waits for the lab file, so the network thread may call it.
  std::optional<api::Caller> holder_of(const std::string& token_digest) const;

  /// Since this process opened the lab file. A call of theirs may have been on its way.
  bool was_revoked(const std::string& name) const;

  api::TokenHolders list();
  api::IssuedToken issue(const api::IssueToken& call, Time now);
  /// Returns false where `name` has no token.
  bool revoke(const std::string& name, Time now);

 private:
  void reload();
  bool exists(const std::string& name);

  db::LabFile& file_;
  std::mutex changing_;
  mutable std::mutex reading_;
  std::map<std::string, api::Caller> by_digest_;
  std::set<std::string> revoked_;
};

}  // namespace leadline
