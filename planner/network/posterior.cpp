#include "planner/network/posterior.hpp"

#include <algorithm>

#include "planner/network/arrays.hpp"
#include "planner/numeric/archive.hpp"

namespace leadline::planner {

void Posterior::save(ArchiveWriter& archive) const {
  archive(members_);
  if (archive.learning_on) save_training(archive);
}

void Posterior::load(ArchiveReader& archive, std::size_t rows) {
  archive(members_);
  const auto sound = [&](const Weights& member) {
    return member.size() == mlp().size() && as_array(member).allFinite();
  };
  require_sound(members_.size() == options_.members && std::ranges::all_of(members_, sound),
                "a network lacks some of its weights");
  require_sound(!archive.learning_on || load_training(archive, rows), "the networks were trained on other rows");
}

}  // namespace leadline::planner
