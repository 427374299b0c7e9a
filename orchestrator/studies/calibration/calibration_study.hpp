#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "orchestrator/studies/calibration/calibration_spec.hpp"
#include "orchestrator/lab/study.hpp"
#include "planner/calibration/calibration.hpp"
#include "sensors/correction/correction.hpp"

namespace leadline {

/// A study of one camera's error by distance.
class CalibrationStudy : public Study {
 public:
  CalibrationStudy(StudyContext context, const db::StudyRow& row);

  Json import_table(const Call& call);
  Json predict(const Call& call) override;
  Reply export_file(const std::string& format) override;

  /// Sets `read_camera`, whose result goes to `end_capture`. For a retry it returns the earlier reply instead.
  Json begin_capture(const Call& call, std::function<Capture()>& read_camera);
  Json end_capture(const Call& call, const Capture& capture);
  /// Pauses the study until its camera works again.
  void lose_camera(const std::string& trouble);
  /// Returns what makes the reply to `preview`, to be called with the study unlocked.
  std::function<Json()> begin_preview();
  Reply frame(const Call& call);
  /// Frees the camera for other studies and programs, and ends a capture that is waiting for it.
  void release_camera();

 private:
  CalibrationStudy(StudyContext context, const db::StudyRow& row, CalibrationSpec spec);

  void begin() override;
  void apply(const db::Entry& entry) override;
  void keep_time() override;
  Offer offer(const Actor& actor, const Wish& wish) override;
  Json take_answer(const Fields& arguments, db::Entry answer, const Actor& actor) override;
  Fields::Names answer_keys() const override;
  std::optional<std::string> ending() override;
  std::string verdict() override;
  bool suspect(std::int64_t sample) override;

  void add_to_request(const db::Entry& asked, bool guess, Json& json) override;
  void add_to_sample(const Sample& sample, Json& json) override;
  void add_to_status(Json& json) override;
  void add_to_details(Json& json) override;
  std::string render_report(const Json& details) const override;

  /// Up to date with every sample.
  const planner::Calibration& model();
  planner::Bench bench() const;
  /// Follows the other cameras of this type until the first sample, and from then on keeps them as they were.
  void bind_siblings();
  std::optional<Shortfall> warm_up();
  Json store_placement(db::Entry answer, const Actor& actor, const db::Attachments& bulk = {});
  std::string camera_name() const;
  std::size_t already_imported(std::span<const db::Entry> placements) const;

  /// Opened on first use.
  const std::shared_ptr<Camera>& camera();
  bool awaits_camera() const;
  /// Starts the camera if need be. Infinite for one that Leadline does not run itself.
  double camera_running_s();
  Shot next_shot() const;
  /// What the study file says, completed from the first frames.
  sensors::CameraIdentity camera_identity() const;
  std::vector<sensors::PixelNoise> pixel_noise();

  Json curve_at(std::span<const double> distances_mm);
  void add_progress(Json& json);
  std::optional<Json> previous_calibration(std::span<const double> distances_mm) const;
  std::string samples_csv();
  std::string predictions_csv() const;

  CalibrationSpec spec_;
  std::shared_ptr<Camera> camera_;
  std::vector<const db::Entry*> captured_;  ///< The samples that came from a recording or from frames.
  sensors::Instant asked_at_;
  Json siblings_ = Json::array();
  std::size_t changed_at_ = 0;  ///< The log's length when the model last changed. Older requests are out of date.
  std::optional<Time> warming_since_;
  std::vector<const db::Entry*> unreachable_;

  std::optional<planner::Calibration> model_;
  std::size_t samples_offered_ = 0;   ///< How many of the log's samples `model_` has caught up with,
  std::vector<std::int64_t> learnt_;  ///< and the numbers of those that it took, ascending.
};

}  // namespace leadline
