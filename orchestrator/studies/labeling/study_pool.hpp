#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "db/lab_file.hpp"
#include "orchestrator/formats/table/pool_schema.hpp"
#include "planner/labeling/learner.hpp"

namespace leadline {

class QualityGate;

/// Labelled items that only ever score the model.
struct HeldOut {
  std::set<std::string> ids;
  std::set<std::string> objects;
  std::vector<float> features;
  std::vector<std::string> labels;
};

/// A labeling study's items, numbered from 0 as they came. The learner holds their features.
class StudyPool {
 public:
  /// `gate` may be null.
  StudyPool(planner::LabelingOptions options, std::shared_ptr<const QualityGate> gate)
      : options_(std::move(options)), gate_(std::move(gate)) {}

  /// `detail` is that of the `items` entry: `columns` with the first, and perhaps `folder` and `held_out`.
  void add(db::Items items, const Json& detail);

  std::size_t size() const { return ids_.size(); }
  /// Null before the first table.
  const PoolSchema* schema() const { return schema_ ? &*schema_ : nullptr; }
  const std::vector<std::string>& feature_names() const { return feature_names_; }
  const HeldOut& held_out() const { return held_out_; }

  std::optional<std::size_t> find(std::string_view id) const;
  /// Throws a 404 Refusal.
  std::size_t require(const std::string& id) const;
  const std::string& id(std::size_t item) const { return ids_[item]; }
  std::span<const float> features(std::size_t item) const { return learner_->features(item); }

  /// Whether the study's matcher finds the item too poor to label.
  bool is_held_back(std::size_t item) const { return gate_ && too_poor_[item]; }
  std::size_t held_back() const { return held_back_; }

  bool has_object(const std::string& name) const { return object_numbers_.contains(name); }
  std::uint32_t object_number(std::size_t item) const { return objects_[item]; }
  const std::string& object(std::size_t item) const { return object_names_[objects_[item]]; }

  bool has_picture(std::size_t item) const;
  /// Throws a Refusal where there is none, or it lies outside the folder that was imported with it.
  std::filesystem::path picture(std::size_t item) const;
  /// Empty, or x, y, angle and width.
  std::span<const float> grasp(std::size_t item) const;

  /// Throws a 409 Refusal before the first table.
  planner::Learner& learner();

 private:
  struct Pictures {
    std::size_t first = 0;
    std::filesystem::path folder;
    std::vector<std::string> images;
    std::vector<float> grasps;
  };

  const Pictures& pictures_of(std::size_t item) const;

  planner::LabelingOptions options_;
  std::shared_ptr<const QualityGate> gate_;
  std::vector<bool> too_poor_;
  std::size_t held_back_ = 0;
  std::optional<PoolSchema> schema_;
  std::vector<std::string> feature_names_;
  std::optional<planner::Learner> learner_;
  std::deque<std::string> ids_;
  boost::unordered_flat_map<std::string_view, std::uint32_t> numbers_;  // Views into ids_.
  std::vector<std::uint32_t> objects_;
  std::vector<std::string> object_names_ = {""};
  std::map<std::string, std::uint32_t> object_numbers_;
  std::vector<Pictures> pictures_;
  HeldOut held_out_;
};

}  // namespace leadline
