#pragma once

#include <string>

#include "orchestrator/cli/command.hpp"
#include "orchestrator/present/summary/content.hpp"

// What the commands on a study share.
namespace leadline::cli {

inline const Option kStudyName = {"NAME", Value::kText, "The study", true};
inline const Option kBy = {"--by", Value::kText, "Who acts (default: your login name)"};

/// Such as studies/cam-07/ask, for the study that the invocation names.
std::string study_path(const Invocation& invocation, const std::string& operation = "");

/// The invocation's arguments as the body of a call: without the study's name, and with `by`.
Json body_of(const Invocation& invocation);

/// The extension, in lower case.
std::string ending_of(const std::filesystem::path& path);

/// The file that the option `key` names, or "" if it was not given. Throws unless it has this ending, and where it
/// is also one of the command's other files.
std::string output_file(const Invocation& invocation, const std::string& key, std::string_view ending);

std::string status_text(const Json& status);
std::string request_text(const Json& request);
/// Which columns became features, and what became of the others.
std::string columns_text(const Json& columns);
std::string table_text(const summary::Table& table);

}  // namespace leadline::cli
