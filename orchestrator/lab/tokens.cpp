#include "orchestrator/lab/tokens.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/lab/lab.hpp"
#include "orchestrator/formats/secrets.hpp"

namespace leadline {

std::string_view name_of(Role role) {
  if (role == Role::kOwner) return "owner";
  return role == Role::kRobot ? "robot" : "labeler";
}

Tokens::Tokens(db::LabFile& file) : file_(file) { reload(); }

void Tokens::reload() {
  std::map<std::string, Caller> holders;
  for (const db::TokenRow& token : file_.tokens()) {
    holders[token.digest] = {token.name, token.role == name_of(Role::kRobot) ? Role::kRobot : Role::kLabeler};
  }
  const std::lock_guard lock(reading_);
  by_digest_ = std::move(holders);
}

bool Tokens::exists(const std::string& name) {
  return std::ranges::count(file_.tokens(), name, &db::TokenRow::name) > 0;
}

std::optional<Caller> Tokens::holder_of(const std::string& token_digest) const {
  const std::lock_guard lock(reading_);
  const auto found = by_digest_.find(token_digest);
  return found == by_digest_.end() ? std::nullopt : std::optional(found->second);
}

Json Tokens::list() {
  Json tokens = Json::array();
  for (const db::TokenRow& token : file_.tokens()) {
    tokens.push_back({{"name", token.name}, {"role", token.role}, {"created_at", format_time(token.created_at)}});
  }
  return {{"tokens", tokens}};
}

Json Tokens::issue(const Json& arguments, Time now) {
  const Fields fields(arguments, "", {"name", "role"});
  const std::string name = fields.name("name");
  const std::string role = fields.choice("role", {"labeler", "robot"}, "labeler");
  check_name(name);
  const std::lock_guard lock(changing_);
  if (name == Caller().name || exists(name)) {
    throw conflict(fmt::format("\"{}\" has a token already; revoke it, or choose another name.", name));
  }
  const std::string token = new_token();
  file_.add_token({name, role, digest(token), now});
  reload();
  return {{"name", name}, {"role", role}, {"token", token}};
}

Json Tokens::revoke(const Json& arguments, Time now) {
  const std::string name = Fields(arguments, "", {"name"}).name("name");
  const std::lock_guard lock(changing_);
  if (!exists(name)) throw not_found(fmt::format("\"{}\" has no token.", name));
  file_.revoke_token(name, now);
  reload();
  return {{"name", name}};
}

}  // namespace leadline
