#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/lab/study.hpp"
#include "orchestrator/studies/labeling/labeling_spec.hpp"
#include "orchestrator/studies/labeling/ledger.hpp"
#include "orchestrator/studies/labeling/quality.hpp"
#include "orchestrator/studies/labeling/study_pool.hpp"

namespace leadline {

/// A study of which class each item of a pool has.
class LabelingStudy : public Study {
 public:
  LabelingStudy(StudyContext context, const db::StudyRow& row);

  Json import_items(const Call& call);
  Json queue(const Call& call);
  Reply picture(const Call& call);
  Json predict(const Call& call) override;
  Json map(const Call& call);
  Reply export_file(const std::string& format) override;

  /// Has the service run the robot for a while, with or without a schedule. A restart forgets it.
  Json order_robot(const Call& call);
  /// The robot, if the service should be running its command now.
  std::optional<RobotSpec> robot_due() const;

  const LabelingSpec& spec() const { return spec_; }
  /// The held-out items as the model now sees them or, without any, the audits. Never actively picked items.
  ScoredItems scored_items();

 private:
  void begin() override;
  void apply(const db::Entry& entry) override;
  void keep_time() override;
  Offer offer(const Actor& actor, const Wish& wish) override;
  Json take_answer(const Fields& arguments, db::Entry answer, const Actor& actor) override;
  Fields::Names answer_keys() const override;
  void take_stock() override;
  std::optional<std::string> ending() override;
  std::optional<Time> lease_end() const override { return after(now(), spec_.lease_s); }
  bool awaits_resume() const override { return robot_waiting_ != nullptr; }

  void add_to_request(const db::Entry& asked, bool guess, Json& json) override;
  void add_to_sample(const Sample& sample, Json& json) override;
  void add_to_status(Json& json) override;
  void add_to_details(Json& json) override;
  std::string render_report(const Json& details) const override;

  /// Up to date with every label.
  planner::Learner& learner();

  // labeling_picks.cpp
  Offer offer_items(const Actor& actor, const Wish& wish);
  std::vector<db::Entry> pick(const Actor& actor, std::size_t count);
  std::optional<db::Entry> draw_audit(const planner::PickRequest& request, std::int64_t number);
  Shortfall nothing_free() const;

  // labeling_items.cpp
  Json add_table(std::string_view bytes, const std::string& source, const std::string& folder, bool held_out,
                 const std::string& who);
  void propose_grasps();
  db::Entry items_entry(const PoolSchema& schema, Json detail) const;
  /// The id of the item that `arguments` name or give the features of. A new one is put in `fresh`.
  std::string item_given(const Fields& arguments, db::Items& fresh) const;

  // labeling_campaign.cpp
  /// Lowers `count` to what the schedule allows, or says why it allows nothing.
  std::optional<Shortfall> check_window(Workers workers, std::size_t& count) const;
  std::int64_t used_in(const Window& window, Workers workers) const;
  void follow_windows();
  db::Entry robot_must_wait(const db::Entry& asked) const;
  void add_campaign_status(Json& json) const;

  // labeling_progress.cpp
  ScoredItems audits() const;
  void assess_held_out();
  std::vector<CurvePoint> learning_curve() const;
  Json quality();
  Json labelers() const;
  Json last_window() const;

  std::string samples_csv() const;
  std::string predictions_csv();

  LabelingSpec spec_;
  StudyPool pool_;
  Ledger ledger_;
  std::map<std::string, std::size_t> last_item_;  ///< Of each asker, which tells the object that they are set up for.

  std::size_t planned_ = 0;  ///< Requests that were the planner's own picks or audits.
  std::vector<std::int64_t> audit_requests_;
  std::vector<CurvePoint> held_out_curve_;
  const db::Entry* assessed_ = nullptr;  ///< Null once a withdrawal or a new table has outdated it.
  std::size_t changes_ = 0;              ///< To the labels or the pool, which outdate the caches below.
  std::pair<std::size_t, ScoredItems> held_out_cache_{SIZE_MAX, {}};

  bool recovered_ = false;
  const db::Entry* robot_waiting_ = nullptr;
  std::map<std::string, std::int64_t> fault_streaks_;
  std::array<std::optional<Time>, 2> window_ends_;  ///< Of the windows logged as open: people's, then robots'.
  std::optional<Command> ordered_command_;
  Time ordered_until_;
  std::int64_t ordered_until_samples_ = 0;
  Shortfall robot_shortfall_;  ///< Why the robot's last ask got nothing.
};

/// The reply to `POST columns`: what a table would become as a pool.
Json preview_columns(const Call& call);

}  // namespace leadline
