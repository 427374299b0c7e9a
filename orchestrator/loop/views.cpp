#include "orchestrator/loop/views.hpp"

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/reflection.hpp"
#include "orchestrator/api/version.hpp"

namespace leadline {

api::Status common_status(const Study& study, const Actor& actor) {
  const History& history = study.history();
  const db::StudyRow& row = study.row();
  api::Status status{.name = row.name,
                     .kind = api::value_named<api::StudyKind>(row.kind).value(),
                     .state = history.state(),
                     .reason = history.state() == api::State::kActive ? "" : history.last_change().reason,
                     .verdict = history.last_change().verdict,
                     .samples = history.count(),
                     .max_samples = study.settings().max_samples,
                     .open_requests = history.leases().count(),
                     .created_at = row.created_at,
                     .updated_at = history.last_entry_at().value_or(row.created_at)};
  if (actor.by.token) return status;
  status.study = {row.current_spec()};
  if (!row.amended_spec.empty()) status.original_study = {row.spec};
  return status;
}

api::Request common_request(const Request& request) {
  return {.id = request.request, .purpose = request.purpose, .score = request.score, .expires_at = request.expires_at};
}

api::Sample common_sample(const Sample& sample) {
  return {.sample = sample.sample,
          .request = sample.request,
          .purpose = sample.purpose,
          .outcome = sample.outcome(),
          .by = sample.by.name,
          .at = sample.at,
          .withdrawn = sample.withdrawal != nullptr,
          .reason = sample.reason};
}

std::vector<api::Request> open_requests(Study& study) {
  std::vector<api::Request> requests;
  for (const auto& [number, lease] : study.history().leases().open()) {
    const Request& request = study.history().request(number);
    api::Request& described = requests.emplace_back(study.describe(request));
    described.by = lease.holder;
    described.asked_at = request.at;
  }
  return requests;
}

api::SamplePage page_of_samples(const Study& study, const api::ListSamples& call,
                                const std::function<api::Sample(const Sample&)>& describe) {
  api::SamplePage page{std::ssize(study.history().samples())};
  const std::int64_t newest = page.total - within("offset", call.offset, 0, api::kMaxNumber);
  const std::int64_t oldest = std::max<std::int64_t>(1, newest + 1 - within("limit", call.limit, 0, api::kMaxNumber));
  for (std::int64_t number = newest; number >= oldest; --number) {
    page.samples.push_back(describe(study.history().sample(number)));
  }
  return page;
}

std::string software_name() { return "Leadline " + std::string(version()); }

}  // namespace leadline
