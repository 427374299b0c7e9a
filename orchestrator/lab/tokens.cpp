#include "orchestrator/lab/tokens.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/reflection.hpp"
#include "orchestrator/api/refusal.hpp"
#include "orchestrator/formats/secrets.hpp"

namespace leadline {
namespace {

api::Role role_of(const db::TokenRow& token) {
  return token.role == api::name_of(api::Role::kRobot) ? api::Role::kRobot : api::Role::kLabeler;
}

}  // namespace

Tokens::Tokens(db::LabFile& file) : file_(file) { reload(); }

void Tokens::reload() {
  std::map<std::string, api::Caller> holders;
  for (const db::TokenRow& token : file_.tokens()) holders[token.digest] = {token.name, role_of(token)};
  const std::lock_guard lock(reading_);
  for (const auto& [token_digest, holder] : by_digest_) revoked_.insert(holder.name);
  for (const auto& [token_digest, holder] : holders) revoked_.erase(holder.name);
  by_digest_ = std::move(holders);
}

bool Tokens::exists(const std::string& name) {
  return std::ranges::count(file_.tokens(), name, &db::TokenRow::name) > 0;
}

std::optional<api::Caller> Tokens::holder_of(const std::string& token_digest) const {
  const std::lock_guard lock(reading_);
  const auto found = by_digest_.find(token_digest);
  return found == by_digest_.end() ? std::nullopt : std::optional(found->second);
}

bool Tokens::was_revoked(const std::string& name) const {
  const std::lock_guard lock(reading_);
  return revoked_.contains(name);
}

api::TokenHolders Tokens::list() {
  api::TokenHolders holders;
  for (const db::TokenRow& token : file_.tokens())
    holders.tokens.push_back({token.name, role_of(token), token.created_at});
  return holders;
}

api::IssuedToken Tokens::issue(const api::IssueToken& call, Time now) {
  check_name(call.name);
  if (call.role == api::Role::kOwner) reject("role", "must be labeler or robot");
  const std::lock_guard lock(changing_);
  if (call.name == api::Caller().name || exists(call.name)) {
    throw conflict(fmt::format("\"{}\" has a token already; revoke it, or choose another name.", call.name));
  }
  const std::string token = new_token();
  file_.add_token({call.name, api::name_of(call.role), digest(token), now});
  reload();
  return {call.name, call.role, token};
}

bool Tokens::revoke(const std::string& name, Time now) {
  const std::lock_guard lock(changing_);
  if (!exists(name)) return false;
  file_.revoke_token(name, now);
  reload();
  return true;
}

}  // namespace leadline
