#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "orchestrator/api/operations.hpp"

namespace leadline::cli {

/// One `leadline run`: a study, and who works on it.
struct Sitting {
  Operations& lab;
  std::string path;  ///< studies/NAME
  std::string by;
  std::optional<std::int64_t> last_sample;  ///< The count of samples at which to leave off.

  Json post(const std::string& operation, Json body = {}) const;
  Json status() const { return lab.get(path); }
  /// The next request, waiting out a warm-up. Nothing, after saying why, when there is none or it is time to leave off.
  std::optional<Json> next_request() const;
};

/// Each returns when the study ends, the user leaves or an interrupt comes.
void calibrate_by_hand(const Sitting& sitting);
void calibrate_automatically(const Sitting& sitting);
void label_by_hand(const Sitting& sitting);
/// `order` is the body of POST robot, less `for_s`. Returns false if the campaign stopped to wait for a person.
bool label_by_robot(const Sitting& sitting, Json order);

}  // namespace leadline::cli
