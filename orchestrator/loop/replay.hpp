#pragma once

#include <functional>
#include <memory>

#include "orchestrator/loop/study.hpp"

namespace leadline {

/// Derives a study's picks again from its log alone: it stores nothing, and touches no camera or clock.
/// `make` gives a study with no entries yet, under the given settings.
api::Replayed replay(db::LabFile& file, const db::StudyRow& row,
                     const std::function<std::unique_ptr<Study>(const api::Document&)>& make);

}  // namespace leadline
