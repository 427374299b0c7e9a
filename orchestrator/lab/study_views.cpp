// What every kind of study shows of itself.
#include "orchestrator/lab/study.hpp"
#include "orchestrator/studies/labeling/quality_gate.hpp"

namespace leadline {

Json Study::describe(const Request& request, bool guess) {
  Json json;
  json["id"] = request.asked->request;
  json["purpose"] = request.asked->purpose;
  if (request.asked->score) json["score"] = *request.asked->score;
  if (request.expires_at) json["expires_at"] = format_time(*request.expires_at);
  add_to_request(*request.asked, guess, json);
  return json;
}

Json Study::describe(const Sample& sample) {
  const db::Entry& told = *sample.told;
  Json json = {{"sample", told.sample},
               {"outcome", db::name_of(told.outcome)},
               {"by", told.who},
               {"at", format_time(told.at)},
               {"withdrawn", sample.withdrawal != nullptr}};
  if (told.request != 0) json["request"] = told.request;
  if (!told.purpose.empty()) json["purpose"] = told.purpose;
  if (!told.reason.empty()) json["reason"] = told.reason;
  add_to_sample(sample, json);
  return json;
}

Json Study::status(const Caller& caller) {
  Json json = {{"name", row_.name},
               {"kind", row_.kind},
               {"state", db::name_of(log_.state())},
               {"samples", log_.count()},
               {"open_requests", log_.open_requests().size()},
               {"created_at", format_time(row_.created_at)},
               {"updated_at", format_time(log_.entries().empty() ? row_.created_at : log_.entries().back().at)}};
  if (log_.state() != db::State::kActive) {
    json["reason"] = log_.last_change()->reason;
    if (!log_.last_change()->verdict.empty()) json["verdict"] = log_.last_change()->verdict;
  }
  if (shown_spec_.empty()) shown_spec_ = without_stored_matcher(Json::parse(row_.spec)).dump();
  if (caller.role == Role::kOwner) json["study"] = Json::parse(shown_spec_);  // It names paths and commands.
  add_to_status(json);
  return json;
}

Json Study::samples(const Call& call) {
  const Fields arguments(call.arguments, "", {"offset", "limit"});
  const std::int64_t total = std::ssize(log_.samples());
  const std::int64_t newest = total - arguments.whole("offset", 0, kMaxNumber, 0);
  const std::int64_t limit = arguments.whole("limit", 0, kMaxNumber, 1000);
  Json page = Json::array();
  for (std::int64_t number = newest; number > 0 && number > newest - limit; --number) {
    page.push_back(describe(log_.sample(number)));
  }
  return {{"total", total}, {"samples", std::move(page)}};
}

Json Study::details() {
  Json json = status({});
  Json& requests = json["requests"] = Json::array();
  for (const std::int64_t number : log_.open_requests()) {
    const Request& request = log_.request(number);
    requests.push_back(describe(request));
    requests.back()["by"] = request.asked->who;
    requests.back()["asked_at"] = format_time(request.asked->at);
  }
  add_to_details(json);
  return json;
}

Reply Study::report() {
  Json json = details();
  json["generated_at"] = format_time(now());
  Json& all = json["log"] = Json::array();
  for (const Sample& sample : log_.samples()) all.push_back(describe(sample));
  return {.file = render_report(json), .content_type = "text/html; charset=utf-8"};
}

}  // namespace leadline
