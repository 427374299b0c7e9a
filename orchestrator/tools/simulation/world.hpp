#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "orchestrator/api/operations.hpp"
#include "orchestrator/formats/secrets.hpp"
#include "orchestrator/tools/simulation/plan.hpp"
#include "orchestrator/tools/simulation/results.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::simulation {

/// What the operator brings back for a request.
struct Answer {
  Json fields;  ///< Of a `tell`.
  double seconds = 0;
};

/// One seed's camera or objects, the operator who works on them, and the truth that the study never sees.
class Subject {
 public:
  virtual ~Subject() = default;

  /// Creates the study in the lab, with any items that it needs, and cut off from real hardware.
  virtual void set_up(Operations& lab, Json study) = 0;

  /// Nothing once a recording has run out. The nth answer of each arm gets the same `random`.
  virtual std::optional<Answer> answer(const Json& request, planner::Random random) = 0;

  /// How good the study's model is now, including the world's main metric.
  virtual Metrics score(Operations& lab, bool is_final) = 0;
};

struct World {
  std::string description;
  std::string metric;
  /// May be called from several threads at once. The plan must outlive the subjects.
  std::function<std::unique_ptr<Subject>(std::uint64_t seed)> subject;
};

World camera_world(const Plan& plan);
World labeling_world(const Plan& plan);

/// The streams of a run, as `Random(seed).fork(stream)`. They are numbered clear of those of its planner.
enum Stream : std::uint64_t { kSplitStream = 1'000'001, kAnswerStream, kFaultStream };

/// Names a table by its content too, so that results from different data are never compared.
inline std::string describe_table(const std::filesystem::path& path, std::string_view bytes) {
  return path.filename().string() + " (" + digest(bytes).substr(0, 8) + ")";
}

inline std::string study_path(const Json& study) { return "studies/" + study.at("name").get<std::string>(); }

}  // namespace leadline::simulation
