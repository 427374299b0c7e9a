// Labeling in the terminal, by a person or by the robot's command.
#include <fmt/format.h>

#include "orchestrator/cli/loops.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"

namespace leadline::cli {
namespace {

constexpr std::size_t kMaxFeaturesShown = 12;
/// The order is renewed many times within this, so the robot stops soon after a `run` that is killed.
constexpr double kOrderS = 10;
constexpr double kWatchS = 0.25;

std::string item_text(const Json& request) {
  std::vector<std::string> facts;
  if (request.contains("object")) facts.push_back("object " + request["object"].get<std::string>());
  for (const auto& [name, value] : request["features"].items()) {
    if (facts.size() < kMaxFeaturesShown) facts.push_back(name + " " + value.dump());
  }
  return fmt::format("\n{}\n  {}", request_text(request), fmt::join(facts, ", "));
}

/// A class is typed by its name or, where no name is a number, by its place in the list, from 1.
class ClassKeys {
 public:
  explicit ClassKeys(std::vector<std::string> classes) : classes_(std::move(classes)) {
    const bool numeric = std::ranges::any_of(
        classes_, [](const std::string& name) { return name.find_first_not_of("-.0123456789") == std::string::npos; });
    for (const std::string& name : classes_) keys_.push_back(numeric ? name : std::to_string(keys_.size() + 1));
  }

  std::string legend() const {
    std::vector<std::string> parts(classes_.size());
    std::ranges::transform(keys_, classes_, parts.begin(), [](const std::string& key, const std::string& name) {
      return key == name ? name : key + " " + name;
    });
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  std::optional<std::string> class_of(const std::string& typed) const {
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      if (typed == keys_[i] || typed == classes_[i]) return classes_[i];
    }
    return std::nullopt;
  }

 private:
  std::vector<std::string> classes_;
  std::vector<std::string> keys_;
};

}  // namespace

void label_by_hand(const Sitting& sitting) {
  const ClassKeys keys(sitting.status()["classes"]);
  while (const std::optional<Json> request = sitting.next_request()) {
    say(item_text(*request));
    const std::string typed = prompt(fmt::format("  {}; or skip, undo, quit: ", keys.legend())).value_or("quit");
    const auto is = [&](std::string_view word) { return !typed.empty() && word.starts_with(typed); };
    const Json about = {{"request", (*request)["id"]}};
    try {
      if (const std::optional<std::string> label = keys.class_of(typed)) {
        sitting.post("tell", {{"request", (*request)["id"]}, {"label", *label}});
      } else if (is("skip")) {
        sitting.post("tell", {{"request", (*request)["id"]}, {"outcome", "skipped"}});
      } else if (is("undo")) {
        sitting.post("undo", {{"retake", true}});
        sitting.post("release", about);
      } else if (is("quit")) {
        sitting.post("release", about);
        return;
      }
    } catch (const Refusal& refusal) {
      if (refusal.status == 500) throw;
      say(fmt::format("  {}", refusal.what()));
    }
  }
}

bool label_by_robot(const Sitting& sitting, Json order) {
  const auto renew = [&](double seconds) {
    order["for_s"] = seconds;
    return sitting.lab.post(sitting.path + "/robot", order);
  };
  if (sitting.last_sample) order["until_samples"] = *sitting.last_sample;
  Json status;
  std::string shown;
  do {
    status = renew(kOrderS);
    const Json& robot = status["robot"];
    const Json idle = robot.value("idle", Json::object());
    const std::string line = fmt::format("{} labels. {}", status["samples"].dump(), idle.value("message", ""));
    if (std::exchange(shown, line) != line) say(line);
    const bool enough = sitting.last_sample && status["samples"] >= *sitting.last_sample;
    if (status["state"] != "active" || robot["state"] == "waiting" || idle.value("reason", "") == "no_items" || enough)
      break;
  } while (wait_seconds(kWatchS));

  if (renew(0)["robot"]["state"] == "running" && interrupts() == 1) {
    say("Letting the current trial finish; interrupt again to cut it short.");
    while (interrupts() == 1 && renew(0)["robot"]["state"] == "running")
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return status["state"] != "paused" && status["robot"]["state"] != "waiting";
}

}  // namespace leadline::cli
