#pragma once

#include <functional>
#include <vector>

#include "orchestrator/loop/study.hpp"

// What every kind of study shows of itself. Each kind fills in the rest.
namespace leadline {

api::Status common_status(const Study& study, const Actor& actor);
api::Request common_request(const Request& request);
api::Sample common_sample(const Sample& sample);

/// With who holds each, and since when.
std::vector<api::Request> open_requests(Study& study);

api::SamplePage page_of_samples(const Study& study, const api::ListSamples& call,
                                const std::function<api::Sample(const Sample&)>& describe);

/// This release, as a result or a correction names it.
std::string software_name();

}  // namespace leadline
