#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "orchestrator/api/operations.hpp"

namespace leadline {

/// A study's TOML as the JSON of `POST studies`, with its paths made absolute. Its keys are not yet checked.
api::Document read_study_file(const std::filesystem::path& path);

/// The changes to `study` that assignments such as "stop.max_samples=40" make. A value is TOML, or else plain text,
/// and an empty one removes its key. Paths are made absolute from the working folder.
api::Document read_study_changes(std::span<const std::string> assignments, const api::Document& study);

/// `api::parse_spec` of the study that was read from `path`. An error names the file and the line.
api::StudySpec parse_study_file(const std::filesystem::path& path, const api::Document& study);

/// Puts the file's name before `message`, with the line of the first key that the message names.
std::string locate_in_study_file(const std::filesystem::path& path, const std::string& message);

/// Creates the study that was read from `path`, and returns its status. An error names the file and the line.
api::Status create_from_file(Operations& lab, const std::filesystem::path& path, const api::Document& study);

}  // namespace leadline
