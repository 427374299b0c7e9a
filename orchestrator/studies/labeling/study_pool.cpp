#include "orchestrator/studies/labeling/study_pool.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/refusal.hpp"
#include "orchestrator/studies/labeling/quality_gate.hpp"

namespace leadline {

void StudyPool::add(db::Items items, const Json& detail) {
  if (!schema_) {
    schema_ = detail.at("columns").get<PoolSchema>();
    feature_names_ = schema_->feature_names();
    learner_.emplace(options_, schema_->width());
  }
  if (detail.value("held_out", false)) {
    held_out_.ids.insert(items.ids.begin(), items.ids.end());
    held_out_.objects.insert(items.objects.begin(), items.objects.end());
    held_out_.objects.erase("");
    held_out_.features.insert(held_out_.features.end(), items.features.begin(), items.features.end());
    held_out_.labels.insert(held_out_.labels.end(), items.labels.begin(), items.labels.end());
    return;
  }
  const std::size_t first = size();
  numbers_.reserve(first + items.ids.size());
  for (std::string& id : items.ids) {
    const auto number = static_cast<std::uint32_t>(size());
    numbers_.emplace(ids_.emplace_back(std::move(id)), number);
  }
  objects_.resize(size());
  for (std::size_t row = 0; row < items.objects.size(); ++row) {
    if (items.objects[row].empty()) continue;
    const auto [known, fresh] = object_numbers_.try_emplace(items.objects[row], object_names_.size());
    if (fresh) object_names_.push_back(known->first);
    objects_[first + row] = known->second;
  }
  pictures_.push_back({first, detail.value("folder", ""), std::move(items.images), std::move(items.grasps)});
  if (gate_) held_back_ += gate_->judge(items.features, feature_names_, too_poor_);
  learner_->add_items(std::move(items.features), std::span(objects_).subspan(first));
}

std::optional<std::size_t> StudyPool::find(std::string_view id) const {
  const auto found = numbers_.find(id);
  return found == numbers_.end() ? std::nullopt : std::optional<std::size_t>(found->second);
}

std::size_t StudyPool::require(const std::string& id) const {
  if (const auto item = find(id)) return *item;
  throw not_found(fmt::format("The pool has no item \"{}\".", id));
}

const StudyPool::Pictures& StudyPool::pictures_of(std::size_t item) const {
  return *std::prev(std::ranges::upper_bound(pictures_, item, {}, &Pictures::first));
}

bool StudyPool::has_picture(std::size_t item) const {
  const Pictures& pictures = pictures_of(item);
  return !pictures.folder.empty() && !pictures.images.empty() && !pictures.images[item - pictures.first].empty();
}

std::filesystem::path StudyPool::picture(std::size_t item) const {
  namespace fs = std::filesystem;
  if (!has_picture(item)) throw not_found(fmt::format("Item \"{}\" has no picture.", id(item)));
  const Pictures& pictures = pictures_of(item);
  std::string name = pictures.images[item - pictures.first];
  std::ranges::replace(name, '\\', '/');  // As a table made on Windows spells it.
  const fs::path folder = fs::weakly_canonical(pictures.folder);
  fs::path file = fs::weakly_canonical(folder / name);
  if (*file.lexically_relative(folder).begin() == "..") {
    throw forbidden(fmt::format("The picture of item \"{}\" lies outside the pool's folder.", id(item)));
  }
  if (!fs::is_regular_file(file)) throw not_found(fmt::format("The picture of item \"{}\" is missing.", id(item)));
  return file;
}

std::span<const float> StudyPool::grasp(std::size_t item) const {
  const Pictures& pictures = pictures_of(item);
  if (pictures.grasps.empty()) return {};
  const auto values = std::span(pictures.grasps).subspan(4 * (item - pictures.first), 4);
  return std::isnan(values[0]) ? std::span<const float>() : values;
}

planner::Learner& StudyPool::learner() {
  if (!learner_) throw conflict("The study has no items yet; import a table first.");
  return *learner_;
}

}  // namespace leadline
