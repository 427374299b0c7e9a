#pragma once

#include <filesystem>
#include <string_view>

#include "orchestrator/api/values.hpp"
#include "orchestrator/formats/vector_table.hpp"
#include "planner/matching/matcher.hpp"

namespace leadline {

/// A trained matcher, and the columns that it reads. docs/matching.md gives the format.
struct MatcherFile {
  VectorColumns columns;
  planner::Matcher matcher;
};

/// Throws std::invalid_argument for an unknown name.
planner::MatchingMethod matching_method(std::string_view name);

api::Document matcher_document(const MatcherFile& file);

/// These throw std::invalid_argument, naming the source.
MatcherFile parse_matcher(const api::Document& document, std::string_view source);
MatcherFile load_matcher(const std::filesystem::path& path);

}  // namespace leadline
