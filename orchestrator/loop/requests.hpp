#pragma once

#include <optional>

#include "orchestrator/loop/study.hpp"

// Lending requests.
namespace leadline {

api::Offer ask(Study& study, const api::Ask& call, const Actor& actor);
api::Request renew(Study& study, const api::Renew& call, const Actor& actor);
api::Released release(Study& study, const api::Release& call, const Actor& actor);

/// Asks again for a sample that has just been withdrawn. Returns why not, where the actor may have no request now.
std::optional<std::string> lend_retake(Study& study, const Sample& sample, const Actor& actor);

/// Null where no number is given. Throws a Refusal unless the request is the actor's to answer.
const Request* own_request(const Study& study, std::optional<std::int64_t> number, const Actor& actor);

}  // namespace leadline
