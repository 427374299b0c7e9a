#include "orchestrator/present/summary/wording.hpp"

#include <cmath>
#include <map>

#include <nlohmann/json.hpp>

namespace leadline::summary {

std::string (*Wording::translate)(const char*) = [](const char* text) { return std::string(text); };

std::string (*Wording::time)(const std::string&) = [](const std::string& iso_time) {
  return fmt::format("{} {} UTC", iso_time.substr(0, 10), iso_time.substr(11, 5));
};

std::string term(const std::string& wire_name) {
  static const std::map<std::string, std::string> kTerms{{"calibration", Wording::tr("Calibration")},
                                                         {"labeling", Wording::tr("Campaign")},
                                                         {"active", Wording::tr("Active")},
                                                         {"paused", Wording::tr("Paused")},
                                                         {"finished", Wording::tr("Finished")},
                                                         {"pass", Wording::tr("✓ Pass")},
                                                         {"fail", Wording::tr("✗ Fail")},
                                                         {"inconclusive", Wording::tr("? Inconclusive")},
                                                         {"learn", Wording::tr("Learning")},
                                                         {"check", Wording::tr("Check")},
                                                         {"audit", Wording::tr("Audit")},
                                                         {"import", Wording::tr("Imported")},
                                                         {"drift", Wording::tr("Drift check")},
                                                         {"overlap", Wording::tr("Second opinion")},
                                                         {"help", Wording::tr("Call for help")},
                                                         {"answered", Wording::tr("Answered")},
                                                         {"skipped", Wording::tr("Skipped")},
                                                         {"unreachable", Wording::tr("Unreachable")},
                                                         {"fault", Wording::tr("Robot fault")},
                                                         {"unknown", Wording::tr("Unknown")},
                                                         {"people", Wording::tr("People")},
                                                         {"robots", Wording::tr("Robots")},
                                                         {"all", Wording::tr("Anyone")},
                                                         {"idle", Wording::tr("Idle")},
                                                         {"running", Wording::tr("Running")},
                                                         {"waiting", Wording::tr("Waiting for a person")}};
  const auto found = kTerms.find(wire_name);
  return found == kTerms.end() ? wire_name : found->second;
}

std::string progress_text(const Json& status) {
  std::string samples = plain_text(status, "samples");
  if (part(status, "max_samples").is_null()) return samples;
  return Wording::tr("{} of {}", samples, plain_text(status, "max_samples"));
}

std::string size_text(double mm) {
  return fmt::format("{:.{}f} mm", mm, std::abs(mm) < 1 ? 2 : std::abs(mm) < 100 ? 1 : 0);
}

std::string plain_text(const Json& object, const char* key) {
  const Json& value = part(object, key);
  return value.is_null() ? kUnknown : value.is_string() ? value.get<std::string>() : value.dump();
}

std::string number_text(const Json& object, const char* key, int decimals, bool with_sign) {
  if (!part(object, key).is_number()) return kUnknown;
  const double steps = std::pow(10.0, decimals), value = std::round(object[key].get<double>() * steps) / steps;
  return fmt::format("{}{:.{}f}", value < 0 ? "−" : with_sign ? "+" : "", std::abs(value), decimals);
}

std::string percent_text(const Json& object, const char* key) {
  return part(object, key).is_number() ? fmt::format("{:.1f}%", 100 * object[key].get<double>()) : kUnknown;
}

std::string size_text(const Json& object, const char* key) {
  return part(object, key).is_number() ? size_text(object[key].get<double>()) : kUnknown;
}

std::string time_text(const Json& object, const char* key) {
  return part(object, key).is_string() ? Wording::time(object[key]) : kUnknown;
}

const Json& part(const Json& object, const char* key) {
  static const Json kAbsent;
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

std::vector<double> numbers(const Json& list) {
  std::vector<double> values;
  values.reserve(list.size());
  for (const Json& value : list) values.push_back(value.is_null() ? NAN : value.get<double>());
  return values;
}

}  // namespace leadline::summary
